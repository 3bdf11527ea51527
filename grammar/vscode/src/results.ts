// Reads a file's tests, and what `temperament test --format json` says of them.

export interface Place {
  file: string;
  line: number;
  column: number;
}

export interface Failure extends Place {
  message: string;
  values?: { text: string; value: string }[];
  explanation?: string | null;
}

export interface Results {
  tests: (Place & { name: string; passed: boolean; failures: Failure[] })[];
  diagnostics: Failure[];
}

/** Each test's name and line, from 0. It must work on a file that has errors. */
export function testsIn(text: string): { name: string; line: number }[] {
  return text.split(/\r\n|\r|\n/).flatMap((words, line) => {
    const name = words.match(/^\s*test\s*"([^"]*)"/)?.[1];
    return name === undefined ? [] : [{ name, line }];
  });
}

/** The editor shows the first line in place, and the rest on a click. */
export function describe({ message, values = [], explanation }: Failure): string {
  const sides = values.map(({ text, value }) => `${text} is ${value}`);
  return [[message, ...sides].join("; "), explanation].filter(Boolean).join("\n\n");
}
