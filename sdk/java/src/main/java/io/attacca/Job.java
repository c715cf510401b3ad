package io.attacca;

import com.fasterxml.jackson.databind.JavaType;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/**
 * A batch job. A subclass gives its settings in its constructor, and a {@link Worker} calls its three functions on many threads.
 * An exception fails the attempt, which is retried unless that is a {@link TerminalException}. All four types travel as JSON.
 *
 * @param <P> a run's parameter, or Void
 * @param <I> an item
 * @param <S> the result of a shard
 * @param <R> the result of the job
 */
public abstract class Job<P, I, S, R> {
    private final String name;
    private final ObjectNode description;
    private final JavaType paramType;
    private final JavaType itemsType;
    private final JavaType partType;
    private final JavaType resultType;

    /** Takes a name of letters, digits, - and _, which is also that of the job's workflow and schedule. */
    protected Job(String name) {
        this.name = Objects.requireNonNull(name, "a job needs a name");
        description = Json.object().put("name", name);
        JavaType self = Json.type(getClass()).findSuperType(Job.class);
        paramType = self.containedTypeOrUnknown(0);
        itemsType = Json.MAPPER.getTypeFactory().constructCollectionType(List.class, self.containedTypeOrUnknown(1));
        partType = self.containedTypeOrUnknown(2);
        resultType = self.containedTypeOrUnknown(3);
    }

    /** Lists the items. */
    public abstract List<I> split(JobContext<P> context) throws Exception;

    /** Works on one shard, on any machine. */
    public abstract S process(JobContext<P> context, List<I> items) throws Exception;

    /** Combines the shards' results. They come in order, a page at a time, so they need not fit in memory together. */
    public abstract R reduce(JobContext<P> context, Iterable<S> parts) throws Exception;

    /** Returns the job's name. */
    public final String name() {
        return name;
    }

    /** Sets the number of items in a shard: 1 by default. */
    protected final void size(int items) {
        description.put("size", items);
    }

    /** Sets how many shards of a run are open at once, over all workers: 1,000 by default. */
    protected final void concurrency(int shards) {
        description.put("concurrency", shards);
    }

    /** Lets some shards fail for good without failing the job. Reduce does not see them. */
    protected final void toleratedFailures(int shards) {
        description.put("toleratedFailures", shards);
    }

    /** Sets how often each function is tried: 4 by default. */
    protected final void attempts(int attempts) {
        description.put("attempts", attempts);
    }

    /** Sets how long a task outlives its worker: 30 seconds by default. */
    protected final void lease(Duration lease) {
        description.put("leaseSeconds", seconds(lease));
    }

    /** Has the job run by itself. */
    protected final void schedule(Schedule schedule) {
        description.set("schedule", schedule.description());
    }

    /** Has each run wait for another job's run of the same partition. Call it once for each such job. */
    protected final void upstream(String job) {
        upstream(new Upstream(job));
    }

    /** Is {@link #upstream(String)} with settings. */
    protected final void upstream(Upstream upstream) {
        description.withArrayProperty("upstream").add(upstream.description());
    }

    /** Rounds up, since 0 would mean the default. */
    static long seconds(Duration duration) {
        return duration.getSeconds() + (duration.getNano() > 0 && !duration.isNegative() ? 1 : 0);
    }

    /** Sends the description, and returns its version. */
    final int describe(Api api, String intent) throws InterruptedException {
        JsonNode reply = api.post("/jobs?intent=" + intent, description);
        reply.path("warnings").forEach(warning -> Worker.log(System.Logger.Level.WARNING, "the job " + name + " may have a mistake: " + warning.asText()));
        return reply.path("version").asInt();
    }

    final R readResult(JsonNode result) {
        return Json.read(result, resultType, "the result of " + name);
    }

    final Map<String, Handler> handlers(Api api) {
        return Map.of(
                name + "_split", task -> Map.of("items", Objects.requireNonNull(split(contextOf(api, task)), "split has returned null")),
                name + "_process", task -> {
                    List<I> items = Json.read(task.input().path("items"), itemsType, "the items of " + name);
                    return Collections.singletonMap("result", process(contextOf(api, task), items));
                },
                name + "_reduce", task -> {
                    var parts = new Parts<S>(api, task, name, partType);
                    R result = reduce(contextOf(api, task), parts);
                    parts.checkRead();
                    return Collections.singletonMap("result", result);
                });
    }

    private JobContext<P> contextOf(Api api, TaskContext task) {
        return new JobContext<>(task, api, Json.read(task.input().path("param"), paramType, "the parameter of " + name));
    }
}
