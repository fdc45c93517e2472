import { useCallback, useState } from 'react';

interface Size {
  width: number;
  height: number;
}

/** Returns a ref and its element's size. The first measurement precedes the first paint. */
export function useSize(): [(element: Element | null) => void, Size | undefined] {
  const [size, setSize] = useState<Size>();

  const ref = useCallback((element: Element | null) => {
    if (!element) return undefined;
    const measure = () => {
      const { clientWidth: width, clientHeight: height } = element;
      if (width > 0)
        setSize((previous) => (previous?.width === width && previous.height === height ? previous : { width, height }));
    };
    const observer = new ResizeObserver(measure);
    observer.observe(element);
    measure();
    return () => observer.disconnect();
  }, []);

  return [ref, size];
}
