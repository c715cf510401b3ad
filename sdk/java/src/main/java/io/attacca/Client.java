package io.attacca;

import com.fasterxml.jackson.annotation.JsonAlias;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;
import java.io.InputStream;
import java.time.Duration;
import java.util.List;
import java.util.StringJoiner;
import java.util.UUID;

/**
 * Deploys, starts, awaits and redoes jobs. It is safe for concurrent use.
 * A call that finds the server unavailable is tried again for 30 seconds, whenever that cannot repeat its effect.
 */
public final class Client {
    private static final int AWAIT_MILLIS = 5000;
    private static final Duration DEFAULT_GRACE = Duration.ofMinutes(5);

    private final Api api;

    /** A run that a redo has started: its workflow's name, its partition, the id of the run that it replaces, and its own. */
    public record Redone(@JsonAlias("workflowName") String name, String partition, String replaces, @JsonAlias("workflowId") String runId) {
    }

    /** A run's move between two versions, and the new tasks that do not run because the run is past their place. */
    public record Upgraded(int from, int to, List<String> passed) {
    }

    /** Takes the server from ATTACCA_SERVER, and the rest as {@link #Client(String)} does. */
    public Client() {
        this(System.getenv("ATTACCA_SERVER"));
    }

    /** Takes an address such as http://127.0.0.1:8080. The key is ATTACCA_KEY, and the namespace ATTACCA_NAMESPACE unless the address names one. */
    public Client(String server) {
        this(server, System.getenv("ATTACCA_KEY"), String.valueOf(server).matches(".*[^/]/ns/[^/]+(/api)?/*") ? null : System.getenv("ATTACCA_NAMESPACE"));
    }

    /** Reads no variable. The key and the namespace may be null. A namespace replaces one that the address names, as /ns/NAME. */
    public Client(String server, String key, String namespace) {
        api = new Api(server, key, namespace);
    }

    Api api() {
        return api;
    }

    /** Makes a job's description the current one, even if it is an earlier one, and returns its workflow's version. */
    public int deploy(Job<?, ?, ?, ?> job) throws InterruptedException {
        return Api.repeating(() -> job.describe(api, "deploy"));
    }

    /** Starts a run and returns its id. The parameter and the partition may be null. */
    public <P> String start(Job<P, ?, ?, ?> job, P param, String partition) throws InterruptedException {
        // The key makes it one run however often it is sent. It begins with the time, so that the server's index grows at its end.
        ObjectNode request = Json.object().put("name", job.name()).put("partition", partition)
                .put("idempotencyKey", Long.toHexString(System.currentTimeMillis()) + "-" + UUID.randomUUID())
                .put("idempotencyStrategy", "RETURN_EXISTING");
        request.putObject("input").putRawValue("param", Json.raw(Json.write(param, "the parameter of " + job.name())));
        request.put("version", Api.repeating(() -> job.describe(api, "start")));
        return Api.repeating(() -> api.postForText("/workflow", request));
    }

    /**
     * Waits for a run's result, through any outage.
     *
     * @throws RunException if the run does not complete
     */
    public <R> R await(Job<?, ?, ?, R> job, String runId) throws InterruptedException {
        JsonNode end = Api.retrying(() -> endOf(runId), ApiException::unavailable);
        String status = end.path("status").asText();
        if (!"COMPLETED".equals(status)) {
            throw new RunException(runId, status, end.path("reasonForIncompletion").asText(""));
        }
        return job.readResult(end.path("output").path("result"));
    }

    /** Stores a file of a run, as {@link TaskContext#writeFile} does. */
    public String writeFile(String runId, String name, String contentType, InputStream content) throws IOException, InterruptedException {
        return FileStreams.write(api, runId, "", name, contentType, content);
    }

    /** Reads a file that a run may read, as {@link TaskContext#openFile} does. */
    public InputStream openFile(String runId, String handle) throws InterruptedException {
        return FileStreams.open(api, runId, handle);
    }

    private JsonNode endOf(String runId) throws InterruptedException {
        ObjectNode request = Json.object().put("waitMillis", AWAIT_MILLIS);
        request.putArray("workflowIds").add(runId);
        while (true) {
            JsonNode end = api.post("/workflow/bulk/await", request).path(0);
            if (end.has("error")) {
                throw new ApiException("await run " + runId, end.at("/error/status").asInt(), end.get("error"));
            }
            if (end.isObject()) {
                return end;
            }
            Thread.sleep(50); // a server that is stopping answers at once
        }
    }

    /** Is {@link #start} and then {@link #await}. */
    public <P, R> R run(Job<P, ?, ?, R> job, P param, String partition) throws InterruptedException {
        return await(job, start(job, param, partition));
    }

    /** Continues a run that has failed. Only what did not succeed is done again. */
    public void retry(String runId) throws InterruptedException {
        Api.atMostOnce(() -> api.postForText("/workflow/" + Api.segment(runId) + "/retry", Json.object()));
    }

    /** Winds a run down: it waits up to five minutes for the tasks that workers hold, undoes its tasks, and ends TERMINATED. */
    public void cancel(String runId, String reason) throws InterruptedException {
        cancel(runId, reason, DEFAULT_GRACE);
    }

    /** Cancels a run, with another time for the held tasks. That is rounded up to seconds. */
    public void cancel(String runId, String reason, Duration grace) throws InterruptedException {
        String query = "?reason=" + Api.segment(reason == null ? "" : reason) + "&graceSeconds=" + grace.plusSeconds(1).minusNanos(1).toSeconds();
        Api.repeating(() -> api.postForText("/workflow/" + Api.segment(runId) + "/cancel" + query, Json.object()));
    }

    /** Begins to undo what is not yet undone of an ended run. {@code skip} names the undoings that were done by hand. */
    public void compensate(String runId, String... skip) throws InterruptedException {
        var query = new StringJoiner("&", "?", "").setEmptyValue("");
        for (String ref : skip) {
            query.add("skip=" + Api.segment(ref));
        }
        Api.atMostOnce(() -> api.postForText("/workflow/" + Api.segment(runId) + "/compensate" + query, Json.object()));
    }

    /** Moves an open or failed run to another version of its workflow, in place. */
    public Upgraded upgrade(String runId, int version) throws InterruptedException {
        return Api.atMostOnce(() -> askUpgrade(runId, version, false));
    }

    /** Answers as {@link #upgrade} would, and changes nothing. */
    public Upgraded previewUpgrade(String runId, int version) throws InterruptedException {
        return Api.repeating(() -> askUpgrade(runId, version, true));
    }

    private Upgraded askUpgrade(String runId, int version, boolean dryRun) throws InterruptedException {
        JsonNode reply = api.post("/workflow/" + Api.segment(runId) + "/upgrade", Json.object().put("version", version).put("dryRun", dryRun));
        return Json.read(reply, Json.type(Upgraded.class), "the reply to an upgrade");
    }

    /** Runs a job's partition anew, and with {@code downstream} all that has consumed it. It lists upstream runs first. */
    public List<Redone> redo(Job<?, ?, ?, ?> job, String partition, boolean downstream) throws InterruptedException {
        ObjectNode request = Json.object().put("workflowName", job.name()).put("partition", partition).put("downstream", downstream);
        JsonNode reply = Api.atMostOnce(() -> api.post("/partitions/redo", request));
        return List.of(Json.<Redone[]>read(reply, Json.type(Redone[].class), "the reply to a redo"));
    }

    /** Lists a page of the open HUMAN tasks, oldest first. {@code mine} keeps those that this key may answer. The workflow may be null. */
    public List<Approval> approvals(boolean mine, String workflow, int start, int size) throws InterruptedException {
        String query = "?mine=" + mine + "&start=" + start + "&size=" + size + (workflow == null ? "" : "&workflowName=" + Api.segment(workflow));
        JsonNode reply = Api.repeating(() -> api.get("/approvals" + query));
        return List.of(Json.<Approval[]>read(reply.path("results"), Json.type(Approval[].class), "the list of approvals"));
    }

    /**
     * Completes a HUMAN task. The output may be null.
     *
     * @throws ApiException if the output does not fit the task's form, which leaves the task open
     */
    public void approve(String taskId, Object output) throws InterruptedException {
        answer(taskId, Json.object().putRawValue("output", Json.raw(Json.write(output, "the answer"))));
    }

    /** Fails a HUMAN task, with no retry. */
    public void reject(String taskId, String reason) throws InterruptedException {
        answer(taskId, Json.object().put("status", "FAILED").put("reason", reason));
    }

    private void answer(String taskId, ObjectNode answer) throws InterruptedException {
        Api.atMostOnce(() -> api.postForText("/approvals/" + Api.segment(taskId), answer));
    }
}
