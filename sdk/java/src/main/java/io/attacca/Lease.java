package io.attacca;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.lang.System.Logger.Level;
import java.time.Duration;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;

/** Keeps a task this worker's, and stores its checkpoints. One heartbeat is under way at a time, so that no checkpoint replaces a newer. */
final class Lease {
    static final Duration TIMEOUT = Duration.ofSeconds(10);

    /** Bounds how late a function with a long lease learns that its task was cancelled. */
    private static final long MAX_INTERVAL = TimeUnit.SECONDS.toNanos(5);
    /** How often a new checkpoint is sent, and a failed heartbeat repeated. */
    private static final long MAX_PAUSE = TimeUnit.SECONDS.toNanos(1);

    private final Api api;
    private final String workerId;
    private final TaskContext task;
    private final long interval;
    private final Semaphore turn = new Semaphore(1);
    private volatile long tried = System.nanoTime();
    private volatile long renewed = tried;
    private volatile boolean lost;

    Lease(Api api, String workerId, TaskContext task) {
        this.api = api;
        this.workerId = workerId;
        this.task = task;
        long seconds = task.task().path("responseTimeoutSeconds").asLong();
        interval = seconds > 0 ? Math.min(MAX_INTERVAL, TimeUnit.SECONDS.toNanos(seconds) / 4) : MAX_INTERVAL;
    }

    String taskId() {
        return task.taskId();
    }

    boolean lost() {
        return lost;
    }

    /** Returns the time of the last heartbeat that the server has taken, as System.nanoTime counts. */
    long renewed() {
        return renewed;
    }

    boolean hasCheckpoint() {
        return task.progress().unsent() != null;
    }

    /** Takes the turn if a heartbeat is due. The caller must then call {@link #finish}. */
    boolean begin(long now) {
        boolean due = now - tried >= Math.min(interval, MAX_PAUSE) && (now - renewed >= interval || hasCheckpoint());
        if (lost || !due || !turn.tryAcquire()) {
            return false;
        }
        tried = now;
        return true;
    }

    /** Takes an exchange's receipt. If there is none, or it has an error, the heartbeat goes to its own route. */
    void finish(JsonNode receipt) throws InterruptedException {
        try {
            if (receipt.isObject() && !receipt.has("error")) {
                accept(receipt);
            } else {
                sendAlone();
            }
        } catch (ApiException e) {
            Worker.log(Level.WARNING, task, "a heartbeat failed", e);
        } finally {
            turn.release();
        }
    }

    /** Stores the last checkpoint now. */
    void flush() throws InterruptedException {
        turn.acquire();
        try {
            if (hasCheckpoint() && !lost) {
                sendAlone();
            }
        } finally {
            turn.release();
        }
    }

    private void sendAlone() throws InterruptedException {
        byte[] checkpoint = task.progress().unsent();
        ObjectNode heartbeat = Json.object().put("workerId", workerId);
        if (checkpoint != null) {
            try {
                post(heartbeat.deepCopy().putRawValue("checkpoint", Json.raw(checkpoint)));
            } catch (ApiException e) {
                if (!e.refused()) {
                    throw e;
                }
                Worker.log(Level.WARNING, task, "a checkpoint was refused, and is dropped", e); // or it would cost the lease
                post(heartbeat);
            }
            task.progress().markStored(checkpoint);
        } else {
            post(heartbeat);
        }
    }

    /** Asks the server whether the task is CANCELED just now. */
    boolean isCancelled() throws InterruptedException {
        return "CANCELED".equals(post(Json.object().put("workerId", workerId)).path("status").asText());
    }

    /** Returns the reply, which is empty if the task is gone. */
    private JsonNode post(JsonNode heartbeat) throws InterruptedException {
        JsonNode reply = Json.object();
        try {
            reply = api.post("/tasks/" + Api.segment(taskId()) + "/heartbeat", heartbeat, TIMEOUT);
        } catch (ApiException e) {
            if (!e.gone()) {
                throw e;
            }
        }
        accept(reply);
        return reply;
    }

    private void accept(JsonNode reply) {
        if (reply.path("continue").asBoolean()) {
            renewed = tried;
        } else {
            lost = true;
            task.progress().stop("the task is no longer this worker's");
        }
    }
}
