export { readTable, type ReadTableOptions } from "./table/read-table";
export type { Table, TableRow } from "./table/table";
export { writeTable, type WriteTableOptions } from "./table/write-table";
