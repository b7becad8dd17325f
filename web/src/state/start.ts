export async function startChat(): Promise<void> {}
