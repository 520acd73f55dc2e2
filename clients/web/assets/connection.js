const FIRST_RETRY_MS = 250;
const LAST_RETRY_MS = 3000;

/** Keeps a WebSocket open for as long as the page lives. */
export function subscribe(path, { onMessage, onLost }) {
  const url = new URL(path, location.href);
  url.protocol = url.protocol.replace("http", "ws");
  let retryMs = FIRST_RETRY_MS;

  function open() {
    const socket = new WebSocket(url);
    socket.onopen = () => (retryMs = FIRST_RETRY_MS);
    socket.onmessage = ({ data }) => onMessage(JSON.parse(data));
    socket.onclose = () => {
      onLost();
      setTimeout(open, retryMs);
      retryMs = Math.min(2 * retryMs, LAST_RETRY_MS);
    };
  }
  open();
}
