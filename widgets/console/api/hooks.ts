import { useEffect, useRef, useState } from "react";
import type { z } from "zod";
import { useObserved } from "../observable.ts";
import { changes, messageOf, readPages } from "./client.ts";

export const LIVE_MS = 2000;
const CALM_MS = 15_000;

export interface Loaded<T> {
  /** The last good reply. It stays on show while a reload runs or fails. */
  data?: T;
  error?: string;
}

/** Loads now, after every change, when `key` changes, and every `everyMs` while the tab is in view. */
export function useLoad<T>(load: () => Promise<T>, key = "", everyMs = CALM_MS): Loaded<T> {
  const [loaded, setLoaded] = useState<Loaded<T>>({});
  const changeCount = useObserved(changes);
  useEffect(() => {
    let wanted = true;
    let loading = false;
    async function refresh(): Promise<void> {
      if (loading) return;
      loading = true;
      const outcome = await load().then((data) => ({ data }), (error) => ({ error: messageOf(error) }));
      if (wanted) setLoaded(({ data }) => ({ data, ...outcome }));
      loading = false;
    }
    function refreshInView(): void {
      if (!document.hidden) refresh();
    }
    refresh();
    const timer = setInterval(refreshInView, everyMs);
    document.addEventListener("visibilitychange", refreshInView);
    return () => {
      wanted = false;
      clearInterval(timer);
      document.removeEventListener("visibilitychange", refreshInView);
    };
  }, [key, everyMs, changeCount]);
  return loaded;
}

/** The start of a list, to choose from. `more` adds a page, and is there only while one follows. */
export function useOptions<T>(path: string, item: z.ZodType<T>): Loaded<T[]> & { more?: () => void } {
  const [pages, setPages] = useState(1);
  const { data, error } = useLoad(() => readPages(path, item, pages), `${pages} ${path}`);
  return { data: data?.items, error, more: data?.cursor ? () => setPages(pages + 1) : undefined };
}

export interface Task {
  busy: boolean;
  error?: string;
  /** Does nothing while earlier work runs, so a double click acts once. */
  run: (work: () => Promise<unknown>) => Promise<void>;
}

export function useTask(onError?: (message: string) => void): Task {
  const [state, setState] = useState<Omit<Task, "run">>({ busy: false });
  const running = useRef(false);
  async function run(work: () => Promise<unknown>): Promise<void> {
    if (running.current) return;
    running.current = true;
    setState({ busy: true });
    const error = await work().then(() => undefined, messageOf);
    running.current = false;
    setState({ busy: false, error });
    if (error) onError?.(error);
  }
  return { ...state, run };
}
