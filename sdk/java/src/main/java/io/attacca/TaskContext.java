package io.attacca;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.io.InputStream;
import java.util.HashMap;
import java.util.Map;
import java.util.NoSuchElementException;
import java.util.Optional;

/** The task that a function is doing. It is safe for concurrent use. A text that the task lacks is empty. */
public sealed class TaskContext permits JobContext {
    /** Null in a unit test. */
    private final Api api;
    private final JsonNode task;
    private final Progress progress;
    private final TaskLog log;

    /** Makes one for a unit test, whose checkpoints and log go nowhere. */
    public TaskContext() {
        this(Json.object());
    }

    TaskContext(JsonNode task) {
        this(task, null);
    }

    TaskContext(JsonNode task, Api api) {
        this.api = api;
        this.task = task;
        this.progress = new Progress(task.path("checkpoint"));
        this.log = new TaskLog();
    }

    TaskContext(TaskContext same) {
        this.api = same.api;
        this.task = same.task;
        this.progress = same.progress;
        this.log = same.log;
    }

    /** Returns the id of this attempt. */
    public final String taskId() {
        return text("taskId");
    }

    /** Returns the id of the run. */
    public final String runId() {
        return text("workflowInstanceId");
    }

    /** Returns the run's partition, such as 2027-01-31. */
    public final String partition() {
        return text("partition");
    }

    /** Returns a key that is the same for every attempt. A task is delivered at least once, so key its effects outside by this. */
    public final String idempotencyKey() {
        return text("idempotencyKey");
    }

    /**
     * Returns the secret or environment value of a name that the task's definition lists under runtimeMetadata.
     * It throws a {@link NoSuchElementException} if there is none.
     */
    public final String runtimeMetadata(String name) {
        JsonNode value = task.path("runtimeMetadata").path(name);
        if (!value.isTextual()) {
            throw new NoSuchElementException("the task has no runtimeMetadata \"" + name
                    + "\": list the name in its task definition, and store a secret or an environment value under it");
        }
        return value.asText();
    }

    /** Returns the W3C headers traceparent and tracestate, for a tracer to extract. A {@link Client} sends them from the function's thread. */
    public final Map<String, String> traceHeaders() {
        var headers = new HashMap<>(Map.of("traceparent", text("traceparent"), "tracestate", text("tracestate")));
        headers.values().removeIf(String::isEmpty);
        return headers;
    }

    /** Returns the id of the trace that the task is in. */
    public final String traceId() {
        String[] parts = text("traceparent").split("-");
        return parts.length > 1 ? parts[1] : "";
    }

    /**
     * Notes progress, as at most 256 KB of JSON, for the task's next attempt. It does not wait: the last checkpoint is sent
     * within about a second, and before a task fails or is handed back. It then calls {@link #checkCancelled}.
     */
    public final void checkpoint(Object checkpoint) {
        progress.save(checkpoint);
        checkCancelled();
    }

    /** Returns the last checkpoint that any attempt has saved. */
    public final <T> Optional<T> restore(Class<T> type) {
        JsonNode last = progress.last();
        return last.isMissingNode() || last.isNull() ? Optional.empty() : Optional.ofNullable(Json.read(last, Json.type(type), "the checkpoint"));
    }

    /** Adds a line to the task's log on the server. It does not wait. */
    public final void log(String line) {
        log.add(String.valueOf(line));
    }

    /**
     * Reports whether the task is no longer this worker's, or the worker's grace has passed. The function's thread is then
     * interrupted too. It should end with any exception, since what it returns counts as its whole result.
     */
    public final boolean cancelled() {
        return progress.stopped();
    }

    /** Throws a {@link java.util.concurrent.CancellationException} if the task is {@link #cancelled}. */
    public final void checkCancelled() {
        progress.checkStopped();
    }

    /** Stores the rest of a stream as a file of the run, and returns the handle to put in an output. The name and the type may be null. */
    public final String writeFile(String name, String contentType, InputStream content) throws IOException, InterruptedException {
        return FileStreams.write(server(), runId(), taskId(), name, contentType, content);
    }

    /** Reads a file of the run, a relative or an upstream run. The caller closes the stream, whose end fails if the content has changed. */
    public final InputStream openFile(String handle) throws InterruptedException {
        return FileStreams.open(server(), runId(), handle);
    }

    private Api server() {
        if (api == null) {
            throw new IllegalStateException("files need a task that a worker has claimed");
        }
        return api;
    }

    /** Returns the whole task as the server has sent it, which must not be changed. */
    public final JsonNode task() {
        return task;
    }

    final JsonNode input() {
        return task.path("inputData");
    }

    final Progress progress() {
        return progress;
    }

    final TaskLog unsentLog() {
        return log;
    }

    private String text(String field) {
        return task.path(field).asText("");
    }
}
