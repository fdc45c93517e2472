import { useState } from 'react';

/** Holds only the fields that the user changed. Every other field follows `saved`, which another client can change. */
export function useFormChanges<Fields extends object>(saved: Fields) {
  const [changes, setChanges] = useState<Partial<Fields>>({});
  return trackFormChanges(saved, changes, setChanges);
}

/** The state of a form whose `changes` the caller stores. */
export function trackFormChanges<Fields extends object>(
  saved: Fields,
  changes: Partial<Fields>,
  setChanges: (update: (current: Partial<Fields>) => Partial<Fields>) => void,
) {
  const omitEqualFields = (fields: Partial<Fields>, reference: Partial<Fields>) => {
    const remaining = { ...fields };
    for (const name in fields) if (fields[name] === reference[name]) delete remaining[name];
    return remaining;
  };

  return {
    values: { ...saved, ...changes },
    changes,
    setFields: (fields: Partial<Fields>) => setChanges((current) => omitEqualFields({ ...current, ...fields }, saved)),
    /** Call it when `changes` has been saved. A field that was edited during the request stays changed. */
    clearChanges: () => setChanges((current) => omitEqualFields(current, changes)),
  };
}
