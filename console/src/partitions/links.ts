import { queryString } from "../api";

export const partitionPath = (workflow: string, partition: string) => `/partitions${queryString({ workflow, partition })}`;
