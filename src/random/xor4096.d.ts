declare module "seedrandom/lib/xor4096.js" {
  interface State {
    i: number;
    w: number;
    X: Int32Array;
  }
  export default function xor4096(
    seed: number,
    options: { state: State },
  ): { int32: () => number; state: () => State };
}
