import { MAX_IMAGE_BYTES } from '#protocol/limits';
import { AppError } from '#protocol/errors';
import { api } from '../api/client.ts';

const types = ['image/png', 'image/jpeg', 'image/gif', 'image/webp'] as const;

function toBase64(file: File): Promise<string> {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve(typeof reader.result === 'string' ? reader.result.replace(/^[^,]*,/, '') : '');
    reader.onerror = () => reject(reader.error);
    reader.readAsDataURL(file);
  });
}

/** Uploads a pasted or dropped image to Task `id`, and returns the path at which an agent can read it. */
export async function saveImage(id: string, image: File): Promise<string> {
  const type = types.find((each) => each === image.type);
  if (!type) throw new AppError('INVALID_INPUT', 'An image must be a PNG, JPEG, GIF or WebP file.');
  if (image.size > MAX_IMAGE_BYTES)
    throw new AppError('TOO_LARGE', `An image can have up to ${MAX_IMAGE_BYTES / 2 ** 20} MiB.`);

  const { path } = await api('workspaceTaskSaveImage', { id, type, base64: await toBase64(image) });
  return path;
}
