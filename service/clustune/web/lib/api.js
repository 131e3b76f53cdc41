// Every call to the server. Paths are relative, so the page also works behind a path prefix.

const TOKEN = "clustune.token";
const UNREACHABLE = "The server cannot be reached. Check that it is running, and try again.";
const LONG_INTEGER = /":-?\d{16,}[,}]/;

/** A problem document. `status` is 0 if no answer came. */
export class ApiError extends Error {
  constructor(status, problem) {
    super(problem.detail);
    Object.assign(this, { status, problem });
  }
}

export const token = {
  get: () => sessionStorage.getItem(TOKEN) ?? localStorage.getItem(TOKEN),
  set: (secret, remember) => (remember ? localStorage : sessionStorage).setItem(TOKEN, secret),
  clear: () => [sessionStorage, localStorage].forEach((storage) => storage.removeItem(TOKEN)),
};

let unauthorized = () => {};
export const onUnauthorized = (handler) => (unauthorized = handler);

const credentials = (secret = token.get()) => (secret ? { Authorization: `Bearer ${secret}` } : {});

function address(path, query = {}) {
  const given = new URLSearchParams(Object.entries(query).filter(([, value]) => value != null));
  return `.${path}${given.size ? `?${given}` : ""}`;
}

function parse(text) {
  if (!text) return null;
  if (!LONG_INTEGER.test(text)) return JSON.parse(text);
  // A long identifier in a cell would be rounded as a number, so it keeps its digits as text.
  return JSON.parse(text, (_, value, { source } = {}) =>
    /^-?\d{16,}$/.test(source) && !Number.isSafeInteger(value) ? source : value,
  );
}

async function checked(response, askForToken = true) {
  if (response.ok) return response;
  const { status } = response;
  const problem = await response.json().catch(() => ({}));
  if (status === 401 && askForToken) unauthorized();
  throw new ApiError(status, { detail: `The server answered ${status}. Try again.`, ...problem });
}

async function request(method, path, { query, body, signal, secret, key } = {}) {
  const headers = {
    ...credentials(secret),
    ...(body && { "Content-Type": "application/json" }),
    ...(key && { "Idempotency-Key": key }),
  };
  const options = { method, headers, signal, body: body && JSON.stringify(body) };
  const response = await fetch(address(path, query), options).catch((error) => {
    throw signal?.aborted ? error : new ApiError(0, { detail: UNREACHABLE });
  });
  return checked(response, !secret);
}

const json = async (response) => parse(await (await response).text());

export const get = (path, query, signal) => json(request("GET", path, { query, signal }));
export const patch = (path, body) => json(request("PATCH", path, { body }));
export const put = (path, body) => json(request("PUT", path, { body }));
export const remove = (path, query) => json(request("DELETE", path, { query }));
export const tryToken = (secret) => request("GET", "/server", { secret });

/** Whether a request that failed so may have taken effect all the same. */
export const inDoubt = (error) => !(error.status >= 400 && error.status < 500);

/** Unlike `crypto.randomUUID`, this also works on a page that is served without TLS. */
export const randomText = (bytes) =>
  Array.from(crypto.getRandomValues(new Uint8Array(bytes)), (byte) =>
    byte.toString(16).padStart(2, "0"),
  ).join("");

/** By path, the last post, if its reply was lost. */
const unanswered = new Map();

/** A repeat of a post whose reply was lost carries the same key, and so has no second effect.
 * `text` tells a repeat from another post. */
async function once(path, text, sendWith) {
  const last = unanswered.get(path);
  const key = last && last.text === text ? last.key : randomText(16);
  unanswered.delete(path);
  try {
    return await json(sendWith(key));
  } catch (error) {
    if (inDoubt(error)) unanswered.set(path, { text, key });
    throw error;
  }
}

export const post = (path, body) =>
  once(path, JSON.stringify(body), (key) => request("POST", path, { body, key }));

/** Every item of a paged list. */
export async function getAll(path, query) {
  const items = [];
  for (;;) {
    const page = await get(path, { ...query, offset: items.length, limit: 1000 });
    items.push(...page.items);
    if (!page.items.length || items.length >= page.total) return items;
  }
}

/** Posts a file or a form, and resolves to the response. Only XMLHttpRequest reports progress. */
async function send(path, body, { query, signal, onProgress, key } = {}) {
  const response = await new Promise((resolve, reject) => {
    const xhr = Object.assign(new XMLHttpRequest(), { responseType: "blob" });
    xhr.open("POST", address(path, query));
    for (const header of Object.entries(credentials())) xhr.setRequestHeader(...header);
    if (key) xhr.setRequestHeader("Idempotency-Key", key);
    xhr.upload.onprogress = (event) => onProgress?.(event.loaded / event.total);
    xhr.onload = () => {
      const headers = { "Content-Disposition": xhr.getResponseHeader("Content-Disposition") ?? "" };
      resolve(new Response(xhr.response, { status: xhr.status, headers }));
    };
    xhr.onerror = () => reject(new ApiError(0, { detail: UNREACHABLE }));
    xhr.onabort = () => reject(signal.reason);
    signal?.addEventListener("abort", () => xhr.abort());
    xhr.send(body);
  });
  return checked(response);
}

export function upload(path, form, options) {
  const { name, size, lastModified } = form.get("file");
  const text = JSON.stringify([name, size, lastModified, form.get("options")]);
  return once(path, text, (key) => send(path, form, { ...options, key }));
}

/** A link cannot carry a token or show a refusal, so a file is fetched and then handed over. */
async function save(response, name) {
  const header = response.headers.get("Content-Disposition");
  const named = /filename\*=UTF-8''(\S+)/.exec(header) ?? /filename="([^"]+)"/.exec(header);
  name ??= decodeURIComponent(named?.[1] ?? "");
  const href = URL.createObjectURL(await response.blob());
  Object.assign(document.createElement("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

export const download = async (path, query, name) =>
  save(await request("GET", path, { query }), name);

export const uploadAndDownload = async (name, ...sent) => save(await send(...sent), name);
