import { queryString } from "../api";

export const queuePath = (taskType: string) => `/queues${queryString({ text: taskType })}`;
