/** What gif.js uses of a library that has no types of its own. */
declare module "gifenc" {
  export function quantize(rgba: Uint8Array, mostColours: number): number[][];
  export function nearestColorIndex(palette: number[][], rgb: number[]): number;
  export function GIFEncoder(): {
    writeFrame(indexes: Uint8Array, width: number, height: number, options: object): void;
    finish(): void;
    bytesView(): Uint8Array<ArrayBuffer>;
  };
}
