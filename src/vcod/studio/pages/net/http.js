// Requests to the server, made in a person's name.

/** @import {Label} from "./types.js" */

// A tab keeps its person, and a new tab starts as whoever was last.
let person = sessionStorage.getItem("person") ?? localStorage.getItem("person") ?? "";

export const me = () => person;

/** @param {string} name */
export function become(name) {
  person = name.normalize();
  for (const storage of [sessionStorage, localStorage]) storage.setItem("person", person);
}

export class RequestError extends Error {
  /** @param {number} status 0 if no answer came. @param {string} body */
  constructor(status, body = "The studio's server is not answering") {
    const answer = body.startsWith("{") ? JSON.parse(body) : { detail: body };
    super(answer.detail);
    this.status = status;
    /** @type {Label | null} In a conflict, the label that is there now. */
    this.theirs = answer.theirs ?? null;
  }
}

/** @param {string} path @param {Record<string, unknown>} [query] */
export function address(path, query = {}) {
  const given = Object.entries(query).filter(([, value]) => value != null);
  return `api/${path}?${new URLSearchParams(given.map(([name, value]) => [name, String(value)]))}`;
}

/** @param {number} frameId @param {number} [side] */
export const pictureUrl = (frameId, side) => address(`frames/${frameId}/picture`, { side });

/**
 * @param {"GET" | "POST" | "PUT" | "PATCH" | "DELETE"} method
 * @param {string} path
 * @param {{query?: Record<string, unknown>, body?: object, by?: string, timeoutMs?: number}} [options]
 * @returns {Promise<any>}
 */
export async function request(method, path, { query, body, by = person, timeoutMs } = {}) {
  let response, text;
  try {
    response = await fetch(address(path, query), {
      method,
      headers: { "x-person": encodeURIComponent(by), "content-type": "application/json" },
      body: body && JSON.stringify(body),
      signal: timeoutMs ? AbortSignal.timeout(timeoutMs) : null,
    });
    text = await response.text();
  } catch {
    throw new RequestError(0);
  }
  if (!response.ok) throw new RequestError(response.status, text);
  return JSON.parse(text);
}

/** `fetch` cannot say how much of a file it has sent.
 * @param {string} url @param {File} file @param {(bytes: number) => void} onProgress @param {AbortSignal} signal */
export function upload(url, file, onProgress, signal) {
  return new Promise((resolve, reject) => {
    const call = new XMLHttpRequest();
    call.open("PUT", url);
    call.upload.onprogress = ({ loaded }) => onProgress(loaded);
    call.onloadend = () =>
      call.status === 200
        ? resolve(null)
        : reject(new RequestError(call.status, call.responseText || undefined));
    signal.onabort = () => call.abort();
    call.send(file);
  });
}
