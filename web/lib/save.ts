// Hands text to the person.

export function save(name: string, text: string): void {
  const anchor = document.createElement("a");
  anchor.href = URL.createObjectURL(new Blob([text]));
  anchor.download = name;
  anchor.click();
  URL.revokeObjectURL(anchor.href);
}

/** Says what it did. Browsers keep the clipboard from pages that came by plain HTTP. */
export async function copyOrSave(name: string, text: string): Promise<string> {
  if (!isSecureContext) save(name, text);
  else await navigator.clipboard.writeText(text);
  return isSecureContext ? "Copied." : `Saved as ${name}.`;
}
