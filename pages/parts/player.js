// Entry for the Streamlit component. Each drag is sent again until the page has confirmed it: a page that is busy
// may miss one.
const unconfirmed = (globalThis.earmarkUnconfirmed ??= []);

export default function ({ data, parentElement, setStateValue }) {
  const waiting = unconfirmed.filter((span) => !data.confirmed?.includes(span.id));
  unconfirmed.splice(0, unconfirmed.length, ...waiting);
  const player = showPlayer(parentElement, data, (span) => {
    unconfirmed.push({ ...span, owner: data.owner, id: `${Date.now()}-${Math.random()}` });
    setStateValue("spans", [...unconfirmed]);
  });
  return () => player.sound.pause();
}
