// What the server says about itself and the caller, asked once.

import { get } from "./api.js";
import { belongTo } from "./tab.js";

const POLL_MS = 1000;

export const server = {
  info: null,
  async connect() {
    this.info ??= await get("/server");
    belongTo(this.info.caller);
  },
  /** Calls `onWaiting()` for as long as the server compiles, as it does once after an install. */
  async compiled(onWaiting) {
    while ((await get("/readyz").catch(() => null))?.compiled === false) {
      onWaiting();
      await new Promise((resolve) => setTimeout(resolve, POLL_MS));
    }
  },
  forget() {
    this.info = null;
  },
};
