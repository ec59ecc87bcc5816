// Quality, speed and captions for the browser's own player, and seeking from `?t=` and `[data-seek]`.

class VideoPlayer extends HTMLElement {
  connectedCallback() {
    this.video = this.querySelector("video");
    if (this.video) this.connectOptions();
    const start = Number.parseFloat(new URLSearchParams(location.search).get("t"));
    if (start > 0) this.seek(start);
  }

  connectOptions() {
    const { video } = this;
    const menu = (name) => this.querySelector(`select[name=${name}]`);
    const show = (name, value) => { if (menu(name)) menu(name).value = value; };
    const showQuality = () => video.currentSrc && show("quality", new URL(video.currentSrc).pathname);
    menu("quality")?.addEventListener("change", ({ target }) => this.switchTo(target.value));
    menu("speed").addEventListener("change", ({ target }) => { video.playbackRate = Number(target.value); });
    menu("captions")?.addEventListener("change", ({ target }) => {
      for (const track of video.textTracks) track.mode = track.language === target.value ? "showing" : "disabled";
    });
    // The browser's own menus can change these too.
    video.addEventListener("loadedmetadata", showQuality);
    video.addEventListener("ratechange", () => show("speed", video.playbackRate));
    video.textTracks.addEventListener("change", () => {
      show("captions", [...video.textTracks].find((track) => track.mode === "showing")?.language ?? "");
    });
    showQuality();
  }

  switchTo(address) {
    const { video } = this;
    const { currentTime, paused, playbackRate } = video;
    video.defaultPlaybackRate = playbackRate;
    video.src = address;
    video.currentTime = currentTime;
    if (!paused) this.play();
  }

  seek(seconds) {
    if (this.video) {
      this.video.currentTime = seconds;
      return;
    }
    // Each host names the start in its own way.
    const embed = this.querySelector("a, iframe");
    const address = new URL(embed.dataset.player ?? embed.src);
    if (address.host === "player.vimeo.com") address.hash = `t=${Math.floor(seconds)}s`;
    else address.searchParams.set("start", Math.floor(seconds));
    if (embed.dataset.player) embed.dataset.player = address;
    else embed.replaceWith(Object.assign(embed.cloneNode(), { src: address }));
  }

  play() {
    this.video?.play().catch(() => {}); // refused or interrupted: the controls are still there
    this.querySelector("a[data-player]")?.click();
  }
}

customElements.define("video-player", VideoPlayer);

document.addEventListener("click", (event) => {
  const timestamp = event.target.closest("[data-seek]");
  const player = document.querySelector("video-player");
  if (!timestamp || !player || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  player.seek(Number(timestamp.dataset.seek));
  player.play();
  player.scrollIntoView({ block: "nearest" });
});
