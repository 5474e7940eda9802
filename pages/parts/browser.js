// What a page asks of the browser itself: to complete its address, and to save a file.

const saved = (globalThis.earmarkSaved ??= new Set());

function sorted(query) {
  const parameters = new URLSearchParams(query);
  parameters.sort();
  return parameters.toString();
}

// In place: one more entry in the history would make Back take two presses.
function completeAddress({ given, complete }) {
  if (sorted(location.search) !== sorted(given)) return; // the visitor has moved on
  history.replaceState(history.state, "", `${location.pathname}?${new URLSearchParams(complete)}`);
}

function save({ id, name, content }) {
  saved.add(id);
  const link = document.createElement("a");
  link.href = URL.createObjectURL(new Blob([Uint8Array.from(atob(content), (c) => c.charCodeAt(0))]));
  link.download = name;
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60000);
}

export default function ({ data, setTriggerValue }) {
  if (data.address) completeAddress(data.address);
  if (data.file && !saved.has(data.file.id)) {
    save(data.file);
    setTriggerValue("saved", data.file.id);
  }
}
