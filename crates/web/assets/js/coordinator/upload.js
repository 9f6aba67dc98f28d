// Sends a file and tells how far it has got, which `fetch` cannot.

/**
 * @param {string} url
 * @param {{method: string, headers: Headers, body: Blob, signal?: AbortSignal}} init
 * @param {(share: number) => void} progress
 * @returns {Promise<Response>} Once all of it has arrived.
 */
export function upload(url, { method, headers, body, signal }, progress) {
  return new Promise((resolve, reject) => {
    signal?.throwIfAborted();
    const call = new XMLHttpRequest();
    const abort = () => call.abort();
    signal?.addEventListener("abort", abort);
    call.open(method, url);
    for (const [name, value] of headers) call.setRequestHeader(name, value);
    call.upload.onprogress = ({ loaded, total }) => total > 0 && progress(loaded / total);
    call.onloadend = () => {
      signal?.removeEventListener("abort", abort);
      if (call.status === 0) return reject(signal?.reason ?? new Error("The upload broke off."));
      const wait = { "retry-after": call.getResponseHeader("retry-after") ?? "" };
      resolve(new Response(call.responseText || null, { status: call.status, headers: wait }));
    };
    progress(0);
    call.send(body);
  });
}
