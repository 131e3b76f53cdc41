// What the server says about itself and the caller, asked once.

import { get } from "./api.js";

export const server = {
  info: null,
  async connect() {
    this.info ??= await get("/server");
  },
  forget() {
    this.info = null;
  },
};
