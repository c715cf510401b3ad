/**
 * Batch jobs and plain tasks for an Attacca server. Extend {@link io.attacca.Job}, or mark a method with
 * {@link io.attacca.Task}, and give it to a {@link io.attacca.Worker}. A {@link io.attacca.Client} starts, awaits and redoes runs.
 */
package io.attacca;
