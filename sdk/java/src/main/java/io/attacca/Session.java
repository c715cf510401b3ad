package io.attacca;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.lang.System.Logger.Level;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Semaphore;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;

/** A worker at work: the loop of docs/reference/exchange.md. A slot is held by a running function or by one exchange, never by two. */
final class Session {
    private static final long POLL_MILLIS = 1000;
    private static final long TICK_MILLIS = 100;
    private static final int MAX_RENEWALS = 500;
    /** Bounds how long a server that has fallen silent keeps the slots that it was offered. */
    private static final Duration EXCHANGE_TIMEOUT = Duration.ofSeconds(30);
    /** A stopping worker waits this long, after its grace, for logs, and then as long again for results. */
    private static final Duration SHUTDOWN_STEP = Duration.ofSeconds(5);

    private final Api api;
    private final Settings settings;
    private final Map<String, Handler> handlers;
    private final Runnable onRecovery;
    private final Semaphore slots;
    private final Results results = new Results(this::sendResults);
    private final Set<Attempt> attempts = ConcurrentHashMap.newKeySet();
    private final CountDownLatch stopping = new CountDownLatch(1);
    private final CountDownLatch pollsEnded = new CountDownLatch(1);
    private final ExecutorService threads;
    private volatile boolean hasTimeForLogs = true;

    /** What a {@link Worker} was set to. */
    record Settings(String id, int concurrency, String domain, Duration grace) {
    }

    /** Work that the end of a session cuts short. */
    interface Step {
        void make() throws InterruptedException;
    }

    Session(Api api, Settings settings, Map<String, Handler> handlers, Runnable onRecovery) {
        this.api = api;
        this.settings = settings;
        this.handlers = handlers;
        this.onRecovery = onRecovery;
        slots = new Semaphore(settings.concurrency());
        var pool = (ThreadPoolExecutor) Executors.newCachedThreadPool(work -> new Thread(work, "attacca-worker"));
        pool.setRejectedExecutionHandler(new ThreadPoolExecutor.DiscardPolicy()); // once the session has ended
        threads = pool;
    }

    void start() {
        keepRunning(this::poll);
        keepRunning(this::keepAttempts);
    }

    /** Begins a loop again after a failure. A function that fills the heap can cause one in any thread, which must not leave the worker idle for good. */
    void keepRunning(Step loop) {
        spawn(() -> {
            while (true) {
                try {
                    loop.make();
                    return;
                } catch (RuntimeException | OutOfMemoryError e) {
                    Thread.sleep(POLL_MILLIS);
                    Worker.log(Level.ERROR, "the worker goes on after " + e);
                }
            }
        });
    }

    /** Claims nothing more, and after the grace has the running tasks handed back. A function that does not stop is left to its lease. */
    void stop() throws InterruptedException {
        stopping.countDown();
        try {
            if (!awaitIdle(settings.grace())) {
                attempts.forEach(Attempt::stop);
            }
            hasTimeForLogs = awaitIdle(SHUTDOWN_STEP);
            if (!awaitIdle(SHUTDOWN_STEP) && !attempts.isEmpty()) {
                Worker.log(Level.WARNING, attempts.size() + " tasks were not reported, and are offered again when their leases end");
            }
        } finally {
            attempts.forEach(Attempt::stop); // so that no function takes the interrupt for a failure
            threads.shutdownNow();
        }
    }

    /** A poll under way is awaited too, since the tasks in its reply would otherwise wait for their leases. */
    private boolean awaitIdle(Duration limit) throws InterruptedException {
        for (long began = System.nanoTime(); pollsEnded.getCount() > 0 || !attempts.isEmpty(); Thread.sleep(10)) {
            if (Duration.ofNanos(System.nanoTime() - began).compareTo(limit) >= 0) {
                return false;
            }
        }
        return true;
    }

    private boolean isStopping() {
        return stopping.getCount() == 0;
    }

    boolean hasTimeForLogs() {
        return hasTimeForLogs;
    }

    void spawn(Step step) {
        threads.execute(() -> {
            try {
                step.make();
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
            }
        });
    }

    boolean share(Results.Entry result) throws InterruptedException {
        return results.share(result);
    }

    void freeSlotOf(Attempt attempt) {
        if (attempt.takeSlot()) {
            slots.release();
        }
    }

    /** Offers the slots that no result has taken along. */
    private void poll() throws InterruptedException {
        boolean failing = false;
        while (!isStopping()) {
            if (!slots.tryAcquire(TICK_MILLIS, TimeUnit.MILLISECONDS) || isStopping()) {
                continue;
            }
            long began = System.nanoTime();
            boolean claimed = false;
            String trouble;
            try {
                JsonNode reply = exchange(Json.object().put("waitMillis", POLL_MILLIS), 1 + slots.drainPermits(), EXCHANGE_TIMEOUT);
                claimed = !reply.path("tasks").isEmpty();
                trouble = reply.path("refusedTypes").findPath("message").textValue();
            } catch (ApiException e) {
                trouble = e.getMessage();
            }
            if (trouble != null && !failing) {
                Worker.log(Level.WARNING, "polls are failing: " + trouble);
            } else if (trouble == null && failing) {
                Worker.log(Level.INFO, "polls succeed again");
                onRecovery.run();
            }
            failing = trouble != null;
            if (!claimed) {
                stopping.await(POLL_MILLIS - TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - began), TimeUnit.MILLISECONDS);
            }
        }
        pollsEnded.countDown();
    }

    /** Each result brings its attempt's slot, so that what follows it can come in the reply. */
    private JsonNode sendResults(List<Results.Entry> batch) throws InterruptedException {
        ObjectNode request = Json.object();
        ArrayNode sent = request.putArray("results");
        int offered = slots.drainPermits();
        for (Results.Entry entry : batch) {
            sent.add(entry.result());
            offered += entry.attempt().takeSlot() ? 1 : 0;
        }
        return receipts(request, isStopping() ? 0 : offered, EXCHANGE_TIMEOUT).path("results");
    }

    /** Sends the heartbeats and lines of log that are due. Renewals travel apart from results, since a slow result would cost leases. */
    private void keepAttempts() throws InterruptedException {
        while (true) {
            Thread.sleep(TICK_MILLIS);
            long now = System.nanoTime();
            var renewals = new ArrayList<Lease>();
            for (Attempt attempt : attempts) {
                attempt.keepLog(now);
                Lease lease = attempt.lease();
                if (!lease.begin(now)) {
                    continue;
                }
                if (lease.hasCheckpoint()) {
                    spawn(() -> lease.finish(MissingNode.getInstance()));
                } else {
                    renewals.add(lease);
                }
            }
            for (int from = 0; from < renewals.size(); from += MAX_RENEWALS) {
                List<Lease> batch = renewals.subList(from, Math.min(from + MAX_RENEWALS, renewals.size()));
                spawn(() -> renew(batch));
            }
        }
    }

    private void renew(List<Lease> leases) throws InterruptedException {
        ObjectNode request = Json.object();
        leases.forEach(lease -> request.withArrayProperty("heartbeats").addObject().put("taskId", lease.taskId()));
        JsonNode receipts = receipts(request, 0, Lease.TIMEOUT).path("heartbeats");
        for (int i = 0; i < leases.size(); i++) {
            Lease lease = leases.get(i);
            JsonNode receipt = receipts.path(i);
            spawn(() -> lease.finish(receipt));
        }
    }

    /** Is an exchange whose failure is no news, since each of its parts then tries its own route. */
    private JsonNode receipts(ObjectNode request, int offered, Duration timeout) throws InterruptedException {
        try {
            return exchange(request, offered, timeout);
        } catch (ApiException e) {
            return MissingNode.getInstance();
        }
    }

    /** Fills the slots that it is given with tasks, and frees the rest. */
    private JsonNode exchange(ObjectNode request, int offered, Duration timeout) throws InterruptedException {
        int unfilled = offered;
        try {
            request.put("workerId", settings.id());
            if (offered > 0) {
                handlers.keySet().forEach(request.put("slots", offered).put("domain", settings.domain()).putArray("taskTypes")::add);
            }
            JsonNode reply = api.post("/tasks/exchange", request, timeout);
            for (JsonNode task : reply.path("tasks")) {
                begin(task);
                unfilled--;
            }
            return reply;
        } finally {
            slots.release(unfilled);
        }
    }

    private void begin(JsonNode task) {
        var attempt = new Attempt(this, api, settings.id(), task);
        attempts.add(attempt);
        spawn(() -> {
            try {
                if (isStopping()) {
                    attempt.handBack();
                } else {
                    attempt.run(handlers.get(task.path("taskType").asText()));
                }
            } finally {
                freeSlotOf(attempt);
                attempts.remove(attempt);
            }
        });
    }
}
