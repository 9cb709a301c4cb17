import type { InputHTMLAttributes, VNode } from "preact";
import { useId, useLayoutEffect, useRef } from "preact/hooks";
import { useAction } from "./action";
import { Field, submitting } from "./fields";
import type { Parent } from "./layout";

interface DialogProps extends Parent {
  title: string;
  onClose: () => void;
}

/** Open for as long as it is drawn. */
export function Dialog({ title, onClose, children }: DialogProps): VNode {
  const dialog = useRef<HTMLDialogElement>(null);
  const id = useId();
  useLayoutEffect(() => {
    const opener = document.activeElement as HTMLElement | null;
    dialog.current?.showModal();
    // Once it has gone, since nothing else can have the focus while it is there.
    return () => queueMicrotask(() => opener?.focus({ preventScroll: true }));
  }, []);
  return (
    <dialog ref={dialog} aria-labelledby={id} closedby="any" onClose={onClose}>
      <div class="heading">
        <h2 id={id}>{title}</h2>
        <button class="quiet" aria-label="Close" onClick={onClose}>
          ✕
        </button>
      </div>
      {children}
    </dialog>
  );
}

interface PromptProps extends DialogProps {
  label: string;
  input?: InputHTMLAttributes;
  /** The name of its button. */
  verb: string;
  /** If this fails, the dialog stays and says why. */
  onAnswer: (answer: string) => Promise<void>;
}

/** Asks for the one thing that an action needs. */
export function Prompt({
  title,
  label,
  input,
  verb,
  onAnswer,
  onClose,
  children,
}: PromptProps): VNode {
  const { start, outcome } = useAction();
  const submit = submitting((textOf) => start(() => onAnswer(textOf("answer")).then(onClose)));
  return (
    <Dialog title={title} onClose={onClose}>
      {children}
      <form class="controls" onSubmit={submit}>
        <Field label={label} wide>
          <input name="answer" autofocus {...input} />
        </Field>
        <button class="primary">{verb}</button>
      </form>
      {outcome}
    </Dialog>
  );
}
