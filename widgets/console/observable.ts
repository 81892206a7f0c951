import { useSyncExternalStore } from "react";

export interface Observable<T> {
  get: () => T;
  set: (value: T) => void;
  subscribe: (listener: () => void) => () => void;
}

/** A value that lives outside the component tree. */
export function observable<T>(value: T): Observable<T> {
  const listeners = new Set<() => void>();
  return {
    get: () => value,
    set(next) {
      value = next;
      for (const listener of [...listeners]) listener();
    },
    subscribe(listener) {
      listeners.add(listener);
      return () => {
        listeners.delete(listener);
      };
    },
  };
}

/** Kept in the browser and shared by its tabs. Empty is unset. */
export function stored(name: string): Observable<string> {
  const read = (): string => localStorage.getItem(name) ?? "";
  const value = observable(read());
  value.subscribe(() =>
    value.get() ? localStorage.setItem(name, value.get()) : localStorage.removeItem(name)
  );
  addEventListener("storage", () => value.set(read()));
  return value;
}

export function useObserved<T>({ subscribe, get }: Observable<T>): T {
  return useSyncExternalStore(subscribe, get);
}
