// Entry for the Streamlit component.
export default function ({ data, parentElement, setTriggerValue }) {
  const player = showPlayer(parentElement, data, (span) => setTriggerValue("span", span));
  return () => player.sound.pause();
}
