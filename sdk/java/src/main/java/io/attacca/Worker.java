package io.attacca;

import com.fasterxml.jackson.databind.node.ArrayNode;
import java.lang.System.Logger.Level;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.UUID;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;

/**
 * Does the tasks of jobs and of {@link Task} methods. It claims only as many as it has free slots, renews their leases for as long
 * as they run, and reports their results through outages of the server. Set it up from one thread, then call {@link #run} or {@link #start}.
 */
public final class Worker implements AutoCloseable {
    private static final System.Logger LOG = System.getLogger("io.attacca");
    private static final long RECHECK_SECONDS = 30;

    private final Api api;
    private final Map<String, Handler> handlers = new TreeMap<>();
    private final List<Api.Call<?>> registrations = new ArrayList<>();
    private final Semaphore recovered = new Semaphore(0);
    private final CountDownLatch closed = new CountDownLatch(1);
    private final Thread shutdownHook = new Thread(this::stop, "attacca-shutdown");
    private String id = hostName() + "-" + UUID.randomUUID().toString().substring(0, 8);
    private int concurrency = Runtime.getRuntime().availableProcessors();
    private String domain;
    private Duration grace = Duration.ofSeconds(10);
    private Session session;

    /** Makes a worker that has no task types yet. */
    public Worker(Client client) {
        api = client.api();
    }

    /** Adds a {@link Job}, or the {@link Task} methods of an object. */
    public Worker add(Object work) {
        ArrayNode plainTasks = Json.MAPPER.createArrayNode();
        List<Map.Entry<String, Handler>> found = new ArrayList<>(Handler.allOf(work, plainTasks));
        if (!found.isEmpty()) {
            registrations.add(() -> api.post("/jobs/tasks", plainTasks));
        }
        if (work instanceof Job<?, ?, ?, ?> job) {
            found.addAll(job.handlers(api).entrySet());
            registrations.add(() -> job.describe(api, "work"));
        }
        if (found.isEmpty()) {
            throw new IllegalArgumentException("an instance of " + work.getClass().getName() + " is no Job, and has no @Task method");
        }
        for (var entry : found) {
            if (handlers.putIfAbsent(entry.getKey(), entry.getValue()) != null) {
                throw new IllegalArgumentException("the task type " + entry.getKey() + " has two functions");
            }
        }
        return this;
    }

    /** Sets how many tasks run at once, over all types. The default is the number of processors. */
    public Worker concurrency(int tasks) {
        if (tasks < 1) {
            throw new IllegalArgumentException("a worker's concurrency must be at least 1, but is " + tasks);
        }
        concurrency = tasks;
        return this;
    }

    /** Sets an id, which must differ between workers. The default is the host's name and a random suffix. */
    public Worker id(String workerId) {
        if (workerId == null || workerId.isBlank()) {
            throw new IllegalArgumentException("a worker's id cannot be empty");
        }
        id = workerId;
        return this;
    }

    /** Sets the domain to take tasks from. */
    public Worker domain(String name) {
        domain = name;
        return this;
    }

    /** Sets how long running tasks get to finish when the worker stops: 10 seconds by default. */
    public Worker grace(Duration duration) {
        grace = duration;
        return this;
    }

    /** Is {@link #start}, and then waits until the worker has stopped. An interrupt stops it too. */
    public void run() throws InterruptedException {
        try (Worker started = start()) {
            started.closed.await();
        }
    }

    /**
     * Registers the definitions, waiting for a server that is not up yet, and then works in the background until {@link #close} or SIGTERM.
     *
     * @throws ApiException if the server refuses a job or the key. A key that may not register definitions only draws a warning
     */
    public Worker start() throws InterruptedException {
        if (handlers.isEmpty()) {
            throw new IllegalStateException("the worker has no task type: call add first");
        }
        registerAtStart();
        synchronized (this) {
            if (session != null) {
                throw new IllegalStateException("the worker has been started before");
            }
            if (closed.getCount() > 0) {
                Runtime.getRuntime().addShutdownHook(shutdownHook);
                session = new Session(api, new Session.Settings(id, concurrency, domain, grace), new TreeMap<>(handlers), recovered::release);
                session.start();
                session.keepRunning(this::keepDefinitions);
            }
        }
        return this;
    }

    private void registerAtStart() throws InterruptedException {
        for (int next = 0; next < registrations.size();) {
            try {
                registrations.get(next).make();
            } catch (ApiException e) {
                if (e.unavailable()) {
                    log(Level.WARNING, "still trying to register definitions: " + e.getMessage());
                    if (closed.await(1, TimeUnit.SECONDS)) {
                        return;
                    }
                    continue;
                }
                if (e.status() != 403) {
                    throw e;
                }
                log(Level.WARNING, "the server lacks definitions that this key may not register: " + e.getMessage());
            }
            next++;
        }
    }

    /** Registers again what the server may have lost, now and then and after an outage. */
    private void keepDefinitions() throws InterruptedException {
        while (true) {
            recovered.tryAcquire(RECHECK_SECONDS, TimeUnit.SECONDS);
            for (Api.Call<?> registration : registrations) {
                try {
                    registration.make();
                } catch (ApiException e) {
                    log(e.status() == 403 ? Level.DEBUG : Level.WARNING, "could not check the definitions: " + e.getMessage());
                }
            }
        }
    }

    /**
     * Claims nothing more. After the grace it cancels the running functions, and hands their tasks back with their checkpoints,
     * which uses up no retry. It returns once that is done, or 10 seconds after the grace.
     */
    @Override
    public void close() {
        stop();
        try {
            Runtime.getRuntime().removeShutdownHook(shutdownHook);
        } catch (IllegalStateException e) {
            log(Level.DEBUG, "the JVM is shutting down");
        }
    }

    private synchronized void stop() {
        try {
            if (session != null && closed.getCount() > 0) {
                session.stop();
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        } finally {
            closed.countDown();
        }
    }

    private static String hostName() {
        try {
            return InetAddress.getLocalHost().getHostName();
        } catch (UnknownHostException e) {
            return "java";
        }
    }

    static void log(Level level, String message) {
        LOG.log(level, message);
    }

    /** Logs with the ids that the server's log has. */
    static void log(Level level, TaskContext task, String message, ApiException cause) {
        String trace = task.traceId().isEmpty() ? "" : " traceId=" + task.traceId();
        log(level, message + ": " + cause.getMessage() + " workflowId=" + task.runId() + " taskId=" + task.taskId() + trace);
    }
}
