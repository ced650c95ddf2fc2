export type { Bytes } from "./nifti/bytes";
export type { NiftiGeometry } from "./nifti/geometry";
export type { NiftiLike } from "./nifti/like";
export { type NiftiImage, type NiftiPair, readNifti } from "./nifti/read-nifti";
export type { NiftiData } from "./nifti/voxels";
export { writeNifti, type WriteNiftiOptions } from "./nifti/write-nifti";
export { readTable, type ReadTableOptions } from "./table/read-table";
export type { Table, TableRow } from "./table/table";
export { writeTable, type WriteTableOptions } from "./table/write-table";
