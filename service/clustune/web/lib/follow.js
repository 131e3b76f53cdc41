// Follows a job on the server until it stops.

import { get } from "./api.js";

const WAIT_SECONDS = 0.4;
const RETRY_MS = 1500;

export const isWorking = (job) => job?.status === "queued" || job?.status === "running";

const isPassing = (error) => error.status === 0 || error.status >= 502;

/** Calls `onChange(job)` until the job is neither queued nor running, and returns it then.
 * While the server is away it calls `onTrouble(error)` and keeps trying. */
export async function follow(path, signal, onChange, onTrouble) {
  for (;;) {
    try {
      const job = await get(path, { wait: WAIT_SECONDS }, signal);
      await onChange(job);
      if (!isWorking(job)) return job;
    } catch (error) {
      if (!isPassing(error)) throw error;
      onTrouble(error);
      await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
    }
  }
}
