// The games within a report's file. They stay packed until they are opened, which keeps a large
// report small and quick.

/**
 * @param {number} index
 * @returns {Promise<Review>}
 */
export async function unpack(index) {
  const packed = document.getElementById(`game-${index}`)?.textContent;
  if (!packed) throw new Error(`This report does not hold game ${index + 1}.`);
  const bytes = Uint8Array.from(atob(packed), (char) => char.charCodeAt(0));
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"));
  return new Response(stream).json();
}
