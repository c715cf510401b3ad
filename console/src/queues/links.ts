import { queryString } from "../api";

export const workersPath = (taskType: string) => `/workers${queryString({ text: taskType })}`;
export const queuePath = (taskType: string) => `/queues${queryString({ text: taskType })}`;
