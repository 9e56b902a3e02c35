import type { ChartFiles } from '../helm/chart.js';

/** Charts on disk. A failure is a UsageError that names the path and the cause. */
export interface Charts {
  isFolder(path: string): boolean;
  /** The absolute path with every link followed, as far as it exists. */
  realPath(path: string): string;
  unpack(archive: Buffer, name: string): ChartFiles;
  /** The same files give the same bytes. `name` is the folder inside the archive. */
  writeArchive(file: string, name: string, chart: ChartFiles): Promise<void>;
  /** Replaces the folder whole, or leaves it as it was. */
  writeFolder(folder: string, chart: ChartFiles): void;
}
