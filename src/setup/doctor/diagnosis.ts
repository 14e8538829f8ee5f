/** One thing that was tried. Short of `ok`, the text says what to do. */
export interface Diagnosis {
  subject: string;
  /** `advice` is worth doing, and stops nothing from working. */
  level: 'ok' | 'advice' | 'failed';
  text: string;
}

export function about(subject: string): Record<Diagnosis['level'], (text: string) => Diagnosis> {
  return {
    ok: (text) => ({ subject, level: 'ok', text }),
    advice: (text) => ({ subject, level: 'advice', text }),
    failed: (text) => ({ subject, level: 'failed', text }),
  };
}
