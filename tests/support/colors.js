// For `eval` on a recording's page: the colour at the lower right of each of its pictures, and of its video over time.
(async () => {
  const pen = new OffscreenCanvas(1, 1).getContext("2d", { willReadFrequently: true });
  const colorOf = (source, width, height) => {
    pen.drawImage(source, width - 20, height - 20, 1, 1, 0, 0, 1, 1);
    const levels = pen.getImageData(0, 0, 1, 1).data.slice(0, 3);
    if (levels.every((level) => Math.abs(level - 238) < 5)) return "pale";
    const names = ["dark", "blue", "lime", "cyan", "red", "magenta", "yellow", "white"];
    return names[levels.reduce((bits, level) => 2 * bits + Number(level > 127), 0)];
  };
  const pictures = [...document.querySelectorAll("article")].map((step) => {
    const image = step.querySelector("img");
    return image ? colorOf(image, image.naturalWidth, image.naturalHeight) : null;
  });

  const player = document.createElement("video");
  const next = (event) =>
    new Promise((resolve, reject) => {
      player.addEventListener(event, resolve, { once: true });
      player.onerror = () => reject(new Error(player.error.message));
    });
  player.src = URL.createObjectURL(await (await fetch("video.webm", { cache: "no-store" })).blob());
  await next("loadeddata");
  const video = [];
  for (let time = 0; time < player.duration; time += 0.1) {
    player.currentTime = time;
    await next("seeked");
    const color = colorOf(player, player.videoWidth, player.videoHeight);
    if (color !== video.at(-1)) video.push(color);
  }
  return { pictures, video };
})();
