// The numbers that report/packing.py wrote.

function fromBytes(text, Type) {
  const characters = atob(text);
  const bytes = new Uint8Array(characters.length);
  for (let place = 0; place < bytes.length; place++) bytes[place] = characters.charCodeAt(place);
  return new Type(bytes.buffer);
}

class Packed {
  constructor({ width, scales, codes }) {
    this.scales = fromBytes(scales, Float64Array);
    this.codes = fromBytes(codes, { 1: Uint8Array, 2: Uint16Array, 4: Uint32Array }[width]);
    this.gap = 256 ** width - 1;
    this.rows = this.scales.length / 2;
    this.points = this.codes.length / this.rows;
  }

  // The smallest difference that a row can hold.
  step(row) {
    return this.scales[2 * row + 1];
  }

  row(row) {
    const codes = this.codes.subarray(row * this.points, (row + 1) * this.points);
    return Array.from(codes, (code) => (code === this.gap ? NaN : this.scales[2 * row] + code * this.step(row)));
  }
}
