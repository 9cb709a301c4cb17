// What a mouse, a pen or fingers do to a plot.

import type uPlot from "uplot";

// A pointer that moves less than this has tapped.
const LEAST_DRAG_PIXELS = 8;

/** Each takes x values, which need not be whole. */
export interface Gestures {
  point: (at: number) => void;
  tap: (at: number) => void;
  zoom: (from: number, to: number) => void;
}

interface Drag {
  start: number;
  now: number;
}

/** One pointer drags out what to zoom to, and two pinch. */
export function watchGestures(plot: uPlot, gestures: () => Gestures): void {
  const { over } = plot;
  const drags = new Map<number, Drag>();
  const placeOf = (event: PointerEvent): number =>
    event.clientX - over.getBoundingClientRect().left;
  const valueAt = (place: number): number => plot.posToVal(place, "x");
  const highlight = ({ start, now }: Drag): void =>
    plot.setSelect(
      {
        left: Math.min(start, now),
        width: Math.abs(now - start),
        top: 0,
        height: over.clientHeight,
      },
      false,
    );
  const end = (): void => {
    drags.clear();
    highlight({ start: 0, now: 0 });
  };
  const pinch = (one: Drag, other: Drag): void => {
    // What was under each finger comes to be where that finger is now.
    const shrink = Math.abs(other.start - one.start) / Math.max(1, Math.abs(other.now - one.now));
    const valueFor = (place: number): number => valueAt(one.start + (place - one.now) * shrink);
    gestures().zoom(valueFor(0), valueFor(over.clientWidth));
  };

  over.addEventListener("pointerdown", (event) => {
    if (event.button !== 0) return;
    over.setPointerCapture(event.pointerId);
    drags.set(event.pointerId, { start: placeOf(event), now: placeOf(event) });
    gestures().point(valueAt(placeOf(event)));
  });
  over.addEventListener("pointermove", (event) => {
    const drag = drags.get(event.pointerId);
    if (!drag) return gestures().point(valueAt(placeOf(event)));
    drag.now = placeOf(event);
    highlight(drags.size === 1 ? drag : { start: 0, now: 0 });
  });
  over.addEventListener("pointerup", () => {
    const [one, other] = drags.values();
    end();
    if (!one) return;
    const [from, to] = [Math.min(one.start, one.now), Math.max(one.start, one.now)];
    if (other) pinch(one, other);
    else if (to - from < LEAST_DRAG_PIXELS) gestures().tap(valueAt(one.start));
    else gestures().zoom(valueAt(from), valueAt(to));
  });
  over.addEventListener("pointercancel", end);
}
