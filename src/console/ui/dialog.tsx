import type { ComponentChildren, JSX } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";

export interface DialogProps {
  title: string;
  /** Called on Escape. The dialog is open for as long as it is rendered. */
  onClose(): void;
  actions: ComponentChildren;
  wide?: boolean;
  children: ComponentChildren;
}

export function Dialog({ title, onClose, actions, wide, children }: DialogProps): JSX.Element {
  const element = useRef<HTMLDialogElement>(null);
  useLayoutEffect(() => {
    const dialog = element.current!;
    dialog.showModal();
    // Closing, unlike removal, gives the focus back to what opened it.
    return () => dialog.close();
  }, []);
  return (
    <dialog ref={element} class={wide ? "wide" : undefined} aria-label={title} onCancel={onClose}>
      <h2>{title}</h2>
      <div class="dialog-body stack">{children}</div>
      <footer class="row">{actions}</footer>
    </dialog>
  );
}
