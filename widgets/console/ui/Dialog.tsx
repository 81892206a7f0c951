import { Button } from "@openai/apps-sdk-ui/components/Button";
import { X } from "@openai/apps-sdk-ui/components/Icon";
import { type ReactNode, useEffect, useId, useLayoutEffect, useRef } from "react";
import { observable, useObserved } from "../observable.ts";
import { Form } from "./forms.tsx";

interface Shown {
  title: string;
  body: ReactNode;
  wide?: boolean;
}

const shown = observable<Shown | undefined>(undefined);

/** Opens the dialog, or replaces what it holds. */
export const openDialog = (dialog: Shown): void => shown.set(dialog);
export const closeDialog = (): void => shown.set(undefined);

/** For the end of a request, by when another dialog may have taken this one's place. */
export function closeIfShown(dialog: Shown): void {
  if (dialog === shown.get()) closeDialog();
}

interface Question {
  title: string;
  /** What will follow, in a sentence or two. */
  consequence: string;
  verb: string;
  /** For a question that "Cancel" would seem to answer with yes. */
  decline?: string;
  /** The dialog closes afterwards, unless this has put something else in it. */
  act: () => Promise<unknown>;
}

export function confirmFirst({ title, consequence, verb, decline = "Cancel", act }: Question): void {
  async function submit(): Promise<void> {
    await act();
    closeIfShown(question);
  }
  const question: Shown = {
    title,
    body: (
      <Form submit={verb} tone="danger" onSubmit={submit} cancel={{ label: decline, onClick: closeDialog }}>
        <p className="text-sm text-secondary">{consequence}</p>
      </Form>
    ),
  };
  openDialog(question);
}

/** A native modal dialog, so the browser keeps the focus inside and gives it back afterwards. */
export function DialogHost(): ReactNode {
  const dialog = useObserved(shown);
  const element = useRef<HTMLDialogElement>(null);
  const heading = useId();
  useLayoutEffect(() => {
    if (!dialog) return element.current?.close();
    if (!element.current?.open) element.current?.showModal();
    const first = element.current?.querySelector<HTMLElement>("[data-first]");
    (first ?? document.getElementById(heading))?.focus();
  }, [dialog]);
  useEffect(() => {
    addEventListener("popstate", closeDialog);
    return () => {
      removeEventListener("popstate", closeDialog);
      closeDialog();
    };
  }, []);
  return (
    <dialog
      ref={element}
      aria-labelledby={heading}
      aria-describedby={dialog?.wide ? undefined : `${heading}-body`}
      className={`m-auto max-h-[calc(100dvh-2rem)] w-[calc(100%-1.5rem)] rounded-3xl border border-default bg-surface p-5 text-default shadow-xl backdrop:bg-[#0008] sm:p-6 ${
        dialog?.wide ? "max-w-2xl" : "max-w-md"
      }`}
      // A browser may close the dialog by itself (Escape), or report our own closing late.
      onClose={(event) => event.currentTarget.open || closeDialog()}
    >
      {dialog && (
        <div key={dialog.title} className="grid grid-cols-1 gap-4">
          <div className="flex items-start justify-between gap-3">
            <h2 id={heading} tabIndex={-1} className="min-w-0 heading-md outline-none">{dialog.title}</h2>
            <Button
              uniform
              color="secondary"
              variant="ghost"
              size="sm"
              aria-label="Close"
              onClick={closeDialog}
            >
              <X aria-hidden="true" />
            </Button>
          </div>
          <div id={`${heading}-body`} className="grid grid-cols-1 gap-4">{dialog.body}</div>
        </div>
      )}
    </dialog>
  );
}
