// Dots, written straight into a canvas's pixels. Its own circles take seconds for 100,000 cells.

// How much of each pixel a dot covers, row by row.
function disc(radius) {
  const reach = Math.ceil(radius);
  const pixels = [];
  for (let down = -reach; down <= reach; down++) {
    for (let across = -reach; across <= reach; across++) {
      const cover = Math.min(1, radius + 0.5 - Math.hypot(across, down));
      if (cover > 0.05) pixels.push(across, down, cover);
    }
  }
  return Float32Array.from(pixels);
}

// `radius` and the positions are in the image's pixels.
export function drawDots(image, { cells, colorOf, opacity = 1 }, radius, leftOf, topOf) {
  const { width, height, data: bytes } = image;
  const shape = disc(radius);
  for (const cell of cells) {
    const [left, top] = [Math.floor(leftOf(cell)), Math.floor(topOf(cell))];
    if (left < -radius || top < -radius || left > width + radius || top > height + radius) continue;
    const color = colorOf(cell);
    for (let i = 0; i < shape.length; i += 3) {
      const x = left + shape[i];
      const y = top + shape[i + 1];
      if (x < 0 || y < 0 || x >= width || y >= height) continue;
      const at = 4 * (y * width + x);
      const cover = shape[i + 2] * opacity;
      for (let channel = 0; channel < 3; channel++) {
        bytes[at + channel] += cover * (color[channel] - bytes[at + channel]);
      }
    }
  }
}
