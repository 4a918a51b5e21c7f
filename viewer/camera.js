// Panning and zooming the map.

export class Camera {
  /**
   * @param {HTMLCanvasElement} canvas
   * @param {() => void} moved
   * @param {(x: number, y: number) => void} clicked
   */
  constructor(canvas, moved, clicked) {
    this.canvas = canvas;
    /** The point of the world that is in the middle. */
    this.x = 0;
    this.y = 0;
    /** Pixels for a unit of the world. */
    this.scale = 1;
    /** -1 when y points up. */
    this.down = 1;
    /** Until the user moves it, it keeps everything in sight. */
    this.free = false;

    let dragged = 0;
    canvas.onpointerdown = (event) => {
      dragged = 0;
      canvas.setPointerCapture(event.pointerId);
    };
    canvas.addEventListener("pointermove", (event) => {
      if (!canvas.hasPointerCapture(event.pointerId)) return;
      dragged += Math.abs(event.movementX) + Math.abs(event.movementY);
      if (dragged < 4) return;
      this.pan(-event.movementX, -event.movementY);
      moved();
    });
    canvas.onclick = (event) => dragged < 4 && clicked(event.offsetX, event.offsetY);
    canvas.addEventListener("wheel", (event) => {
      event.preventDefault();
      const [x, y] = [event.offsetX - canvas.clientWidth / 2, event.offsetY - canvas.clientHeight / 2];
      this.pan(x, y);
      this.zoom(Math.exp(-event.deltaY * (event.deltaMode ? 0.05 : 0.002)));
      this.pan(-x, -y);
      moved();
    }, { passive: false });
  }

  /**
   * @param {number} right In pixels.
   * @param {number} down
   */
  pan(right, down) {
    this.x += right / this.scale;
    this.y += down * this.down / this.scale;
    this.free = true;
  }

  /** @param {number} factor */
  zoom(factor) {
    this.scale *= factor;
    this.free = true;
  }

  /** @param {number[]} bounds The least x and y, and the greatest. */
  fit([left, top, right, bottom]) {
    if (left > right) return;
    const [width, height] = [this.canvas.clientWidth, this.canvas.clientHeight].map((size) => Math.max(size - 48, 1));
    // In halves, since a whole span can be too big for a double.
    [this.x, this.y] = [left / 2 + right / 2, top / 2 + bottom / 2];
    const mostExact = 1e12 / Math.max(Math.abs(this.x), Math.abs(this.y), 1e-100);
    this.scale = Math.min(width / 2 / (right / 2 - left / 2 || 0.5), height / 2 / (bottom / 2 - top / 2 || 0.5), mostExact);
  }

  /** From the world to pixels: multiply x, multiply y, add to x, add to y. */
  projection() {
    const [across, down] = [this.scale, this.scale * this.down];
    return [across, down, this.canvas.clientWidth / 2 - this.x * across, this.canvas.clientHeight / 2 - this.y * down];
  }
}
