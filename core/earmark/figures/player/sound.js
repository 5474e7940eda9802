// Plays one clip, with gapless loops. All players on a page share one slot, so only one sounds at a time.

const speaker = (globalThis.earmarkSpeaker ??= { context: null, playing: null, focused: null });

class Sound {
  constructor(onChange) {
    Object.assign(this, { onChange, encoded: null, buffer: null, source: null, offset: 0, loop: null });
  }

  get playing() {
    return speaker.playing === this;
  }

  // Seconds into the clip.
  get position() {
    if (!this.source) return this.offset;
    const position = this.offset + speaker.context.currentTime - this.startedAt;
    if (!this.loop || position < this.loop[1]) return position;
    return this.loop[0] + (position - this.loop[0]) % (this.loop[1] - this.loop[0]);
  }

  load(encoded) {
    if (encoded !== this.encoded) this.change({ encoded, buffer: null });
  }

  // Carries on from the same place, so that two versions of a clip can be compared by ear.
  change(changes) {
    const resume = this.playing;
    this.pause();
    Object.assign(this, changes);
    if (resume) this.play();
    this.onChange();
  }

  toggle() {
    if (this.playing) this.pause();
    else this.play();
  }

  async play() {
    if (!this.encoded) return;
    speaker.playing?.pause();
    speaker.playing = this;
    const context = (speaker.context ??= new AudioContext());
    const attempt = (this.attempt = {});
    const buffer = this.buffer ?? await context.decodeAudioData(Uint8Array.from(atob(this.encoded), (c) => c.charCodeAt(0)).buffer);
    await context.resume();
    if (!this.playing || attempt !== this.attempt) return;
    const [from, to] = this.loop ?? [0, buffer.duration];
    if (this.offset < from || this.offset >= to) this.offset = from;
    this.buffer = buffer;
    this.source = new AudioBufferSourceNode(context, { buffer, loop: Boolean(this.loop), loopStart: from, loopEnd: to });
    this.source.onended = () => {
      this.pause();
      this.change({ offset: 0 });
    };
    this.source.connect(context.destination);
    this.source.start(0, this.offset);
    this.startedAt = context.currentTime;
    this.onChange();
  }

  pause() {
    if (this.source) {
      this.offset = this.position;
      this.source.onended = null;
      this.source.stop();
      this.source = null;
    }
    if (this.playing) speaker.playing = null;
    this.onChange();
  }
}
