package io.attacca;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.lang.System.Logger.Level;
import java.util.HashSet;
import java.util.Objects;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Stream;

/** One claimed task. It holds a slot until its function returns, and its lease until the server has the result. */
final class Attempt {
    private static final long LOG_INTERVAL = TimeUnit.SECONDS.toNanos(1);
    /** About what a result holds besides its payload. */
    private static final int RESULT_BYTES = 250;
    private static final int MAX_RENEWALS_AMONG_CUTS = 4;
    /** Causes may form a ring. */
    private static final int MAX_CAUSES = 20;

    private final Session session;
    private final Api api;
    private final TaskContext task;
    private final Lease lease;
    private final ObjectNode result;
    private final AtomicBoolean hasSlot = new AtomicBoolean(true);
    private final Semaphore logTurn = new Semaphore(1);
    private long logged = System.nanoTime();

    Attempt(Session session, Api api, String workerId, JsonNode claimed) {
        this.session = session;
        this.api = api;
        task = new TaskContext(claimed, api);
        lease = new Lease(api, workerId, task);
        result = Json.object().put("taskId", task.taskId()).put("workflowInstanceId", task.runId()).put("workerId", workerId);
    }

    Lease lease() {
        return lease;
    }

    /** Gives up the slot, and reports whether it was still held. */
    boolean takeSlot() {
        return hasSlot.getAndSet(false);
    }

    void stop() {
        task.progress().stop("the worker is stopping");
    }

    void run(Handler handler) throws InterruptedException {
        byte[] output;
        try {
            output = call(handler);
        } catch (Throwable failure) {
            if (task.cancelled()) {
                handBack();
            } else {
                fail(failure);
            }
            return;
        }
        result.put("status", "COMPLETED");
        if (output[0] == '{') {
            result.putRawValue("outputData", Json.raw(output));
        } else if (output[0] != 'n') { // null is no output
            result.putObject("outputData").putRawValue("result", Json.raw(output));
        }
        report(output.length, false);
    }

    private byte[] call(Handler handler) throws Throwable {
        try {
            Api.TRACE.set(task.traceHeaders());
            task.progress().enter();
            return Json.write(handler.handle(task), "the output");
        } finally {
            task.progress().leave();
            Api.TRACE.remove();
        }
    }

    private void fail(Throwable failure) throws InterruptedException {
        var trace = new StringWriter();
        failure.printStackTrace(new PrintWriter(trace));
        task.log(trace.toString());
        var terminal = Stream.iterate(failure, Objects::nonNull, Throwable::getCause).limit(MAX_CAUSES).filter(TerminalException.class::isInstance).findFirst();
        String reason = terminal.map(Throwable::getMessage).orElse(failure.toString());
        result.put("status", terminal.isPresent() ? "FAILED_WITH_TERMINAL_ERROR" : "FAILED").put("reasonForIncompletion", reason);
        report(reason.length(), lease.hasCheckpoint());
    }

    /** Returns the task to its queue, which uses up no retry. A repeat could take it from its next worker. */
    void handBack() throws InterruptedException {
        sendProgress(true);
        if (!lease.lost()) {
            result.put("status", "IN_PROGRESS");
            warnOnFailure("hand back a task", () -> Api.atMostOnce(() -> api.postForText("/tasks", result)));
        }
    }

    private void report(int bytes, boolean needsCheckpoint) throws InterruptedException {
        boolean isPlain = task.unsentLog().isEmpty() && !needsCheckpoint && !lease.lost() && bytes <= Results.MAX_BYTES;
        if (isPlain && session.share(new Results.Entry(this, result, bytes + RESULT_BYTES))) {
            return;
        }
        sendProgress(needsCheckpoint);
        if (lease.lost()) {
            warnOnFailure("report a cancelled task's output", this::reportLate);
            return;
        }
        warnOnFailure("report a result", () -> {
            try {
                sendResult(bytes > Results.MAX_BYTES);
            } catch (ApiException e) {
                if (!e.refused()) {
                    throw e;
                }
                result.put("status", "FAILED_WITH_TERMINAL_ERROR").put("reasonForIncompletion", "the result was refused: " + e.getMessage());
                result.remove("outputData");
                sendResult(false);
            }
        });
    }

    /**
     * Sends the output of a task that was cancelled, which its undoing may need.
     * It asks first and tries once, since the output must not complete a task that has been started over.
     */
    private void reportLate() throws InterruptedException {
        if ("COMPLETED".equals(result.path("status").asText()) && lease.isCancelled()) {
            api.postForText("/tasks", result);
        }
    }

    /**
     * A proxy that refuses a large body half-way closes the connection, which looks like an outage, but heartbeats get through meanwhile.
     * Asking first with Expect: 100-continue is no way out, since Java 17 hangs if the answer is no.
     */
    private void sendResult(boolean isLarge) throws InterruptedException {
        var renewalsAmongCuts = new HashSet<Long>();
        throughOutage("report a result", () -> {
            try {
                if (!lease.lost()) {
                    api.postForText("/tasks", result);
                }
            } catch (ApiException e) {
                if (isLarge && e.cutOff() && renewalsAmongCuts.add(lease.renewed()) && renewalsAmongCuts.size() > MAX_RENEWALS_AMONG_CUTS) {
                    throw new ApiException("POST /tasks", 413, Json.object().put("message", "the connection is closed each time, so it is likely too large"));
                }
                throw e;
            }
        });
    }

    /** Sends what is left of the log, and the checkpoint. A stopping worker gives up on the log, since the result comes after. */
    private void sendProgress(boolean withCheckpoint) throws InterruptedException {
        session.freeSlotOf(this);
        logTurn.acquire(); // for good: the function has ended
        warnOnFailure("send a task's log", () -> throughOutage("send a task's log", this::sendLog));
        if (withCheckpoint) {
            warnOnFailure("store a checkpoint", () -> throughOutage("store a checkpoint", lease::flush));
        }
    }

    private void sendLog() throws InterruptedException {
        task.unsentLog().send(api, task.taskId(), session::hasTimeForLogs);
    }

    /** Sends the running function's new lines, if it is time. It is for one thread, and does not wait. */
    void keepLog(long now) {
        if (now - logged < LOG_INTERVAL || task.unsentLog().isEmpty() || !logTurn.tryAcquire()) {
            return;
        }
        logged = now;
        session.spawn(() -> {
            try {
                sendLog();
            } catch (ApiException e) {
                Worker.log(Level.DEBUG, task, "a task's log stays for the next time", e);
            } finally {
                logTurn.release();
            }
        });
    }

    /** Tries until the server is available, or a stopping worker interrupts it. */
    private void throughOutage(String what, Session.Step step) throws InterruptedException {
        var warned = new AtomicBoolean();
        Api.retrying(() -> {
            step.make();
            return null;
        }, e -> {
            if (e.unavailable() && !warned.getAndSet(true)) {
                Worker.log(Level.WARNING, task, "still trying to " + what, e);
            }
            return e.unavailable();
        });
    }

    private void warnOnFailure(String what, Session.Step step) throws InterruptedException {
        try {
            step.make();
        } catch (ApiException e) {
            Worker.log(Level.WARNING, task, "could not " + what, e);
        }
    }
}
