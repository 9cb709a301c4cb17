// The two packages come without types. These are of the parts that flame.tsx uses.

declare module "d3-selection" {
  export interface Selection {
    datum(data: object): Selection;
    datum(): unknown;
    call(chart: (selection: Selection) => void): Selection;
  }
  export function select(element: Element): Selection;
}

declare module "d3-flame-graph" {
  import type { Selection } from "d3-selection";

  /** The library's wrapper around one node of the data. */
  export interface Placed<Data> {
    data: Data;
    highlight?: boolean;
    parent: Placed<Data> | null;
    children?: Placed<Data>[];
  }

  export interface FlameGraph<Data> {
    (selection: Selection): void;
    width(): number;
    width(pixels: number): this;
    cellHeight(pixels: number): this;
    minFrameSize(pixels: number): this;
    transitionDuration(milliseconds: number): this;
    inverted(rootOnTop: boolean): this;
    selfValue(withoutChildren: boolean): this;
    resetHeightOnZoom(reset: boolean): this;
    /** A search passes the wrapper, to sum up its matches. */
    getValue(value: (data: Data | Placed<Data>) => number): this;
    getName(label: (node: Placed<Data>) => string): this;
    setLabelHandler(tooltip: (node: Placed<Data>) => string): this;
    setColorMapper(fill: (node: Placed<Data>) => string): this;
    setSearchMatch(matches: (node: Placed<Data>, term: string) => boolean): this;
    onClick(listener: (node: Placed<Data>) => void): this;
    onHover(listener: (node: Placed<Data>) => void): this;
    search(term: string): void;
    zoomTo(node: Placed<Data>): void;
    resetZoom(): void;
    update(): this;
  }

  export default function flamegraph<Data>(): FlameGraph<Data>;
}
