package io.attacca;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.Map;

/**
 * The task that one of a job's functions is doing.
 *
 * @param <P> the run's parameter
 */
public final class JobContext<P> extends TaskContext {
    private final P param;
    private final UpstreamResults results;

    private interface UpstreamResults {
        /** Returns null if there is no such upstream. */
        JsonNode of(String job, int offsetDays) throws InterruptedException;
    }

    /** Makes one for a unit test, with the results of upstream jobs by their names. */
    public JobContext(P param, String partition, Map<String, ?> upstream) {
        super(Json.object().put("partition", partition));
        this.param = param;
        this.results = (job, offsetDays) -> Json.MAPPER.valueToTree(upstream).get(job);
    }

    JobContext(TaskContext task, Api api, P param) {
        super(task);
        this.param = param;
        this.results = (job, offsetDays) -> fetch(api, task, job, offsetDays);
    }

    /** Returns the run's parameter, or null if it has none. */
    public P param() {
        return param;
    }

    /** Fetches the result of an upstream job's run of the same partition. */
    public <T> T upstream(String job, Class<T> type) throws InterruptedException {
        return upstream(job, 0, type);
    }

    /** Fetches the result of an upstream job that has these {@link Upstream#offsetDays}. */
    public <T> T upstream(String job, int offsetDays, Class<T> type) throws InterruptedException {
        JsonNode result = results.of(job, offsetDays);
        if (result == null) {
            throw new TerminalException("this run has no upstream " + job + " with offsetDays " + offsetDays);
        }
        return Json.read(result, Json.type(type), "the result of " + job);
    }

    private static JsonNode fetch(Api api, TaskContext task, String job, int offsetDays) throws InterruptedException {
        for (JsonNode upstream : task.input().path("upstream")) {
            if (upstream.path("name").asText().equals(job) && upstream.path("offsetDays").asInt() == offsetDays) {
                String path = "/tasks/" + Api.segment(upstream.path("taskId").asText()) + "?for=" + Api.segment(task.taskId());
                JsonNode output = Api.repeating(() -> api.get(path)).required("outputData").path("output");
                return output.has("result") ? output.get("result") : output;
            }
        }
        return null;
    }
}
