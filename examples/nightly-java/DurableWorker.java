import com.fasterxml.jackson.core.type.TypeReference;
import com.netflix.conductor.client.exception.ConductorClientException;
import com.netflix.conductor.client.http.ConductorClient;
import com.netflix.conductor.client.http.ConductorClientRequest;
import com.netflix.conductor.client.http.ConductorClientRequest.Method;
import com.netflix.conductor.client.http.MetadataClient;
import com.netflix.conductor.client.worker.Worker;
import com.netflix.conductor.common.metadata.tasks.Task;
import com.netflix.conductor.common.metadata.tasks.TaskDef;
import com.netflix.conductor.common.metadata.tasks.TaskResult;
import com.netflix.conductor.common.metadata.workflow.WorkflowDef;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CancellationException;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;

/** A worker that registers missing definitions, keeps its lease while it works, and resumes from checkpoints. */
abstract class DurableWorker implements Worker {
    private static final System.Logger LOG = System.getLogger(DurableWorker.class.getName());

    private final ConductorClient client;
    private final String name;

    DurableWorker(ConductorClient client, String name) {
        this.client = client;
        this.name = name;
    }

    /** Does one task and returns its output. An exception fails the attempt, and the next one gets the last checkpoint. */
    abstract Map<String, Object> work(Map<String, Object> input, Attempt attempt) throws Exception;

    /** Registers the definitions that the server lacks, and overwrites none. */
    static void register(ConductorClient client, WorkflowDef workflow, List<? extends Worker> workers) {
        var metadata = new MetadataClient(client);
        for (var worker : workers) {
            var def = new TaskDef(worker.getTaskDefName());
            def.setResponseTimeoutSeconds(30);
            def.setRetryDelaySeconds(1);
            if (refused(404, () -> metadata.getTaskDef(def.getName()))) {
                metadata.registerTaskDefs(List.of(def));
            }
        }
        refused(409, () -> metadata.registerWorkflowDef(workflow));
    }

    private static boolean refused(int status, Runnable call) {
        try {
            call.run();
            return false;
        } catch (ConductorClientException e) {
            if (e.getStatus() != status) {
                throw e;
            }
            return true;
        }
    }

    @Override
    public final String getTaskDefName() {
        return name;
    }

    @Override
    public final TaskResult execute(Task task) {
        var attempt = new Attempt(task);
        var result = new TaskResult(task);
        long millis = Math.min(task.getResponseTimeoutSeconds() * 1000 / 4, 5000);
        try (var heart = Executors.newSingleThreadScheduledExecutor()) {
            heart.scheduleAtFixedRate(attempt::beat, millis, millis, TimeUnit.MILLISECONDS);
            result.setOutputData(work(task.getInputData(), attempt));
            result.setStatus(TaskResult.Status.COMPLETED);
        } catch (Exception e) {
            attempt.beat();
            result.setStatus(TaskResult.Status.FAILED);
            result.setReasonForIncompletion(e.toString());
        }
        return result;
    }

    /** One attempt at a task. */
    final class Attempt {
        private final Task task;
        private volatile Map<String, ?> checkpoint;
        private volatile boolean revoked;

        private Attempt(Task task) {
            this.task = task;
        }

        /** Returns the last checkpoint of an earlier attempt, or an empty map. */
        Map<?, ?> restore() {
            if (task.getRetryCount() == 0 && task.getPollCount() == 1) {
                return Map.of();
            }
            // The SDK's Task has no such field.
            return call(Method.GET, "/tasks/{taskId}", null).get("checkpoint") instanceof Map<?, ?> saved ? saved : Map.of();
        }

        /** Notes progress, which goes with the next heartbeat. Throws once the task is no longer this worker's. */
        void checkpoint(Map<String, ?> progress) {
            if (revoked) {
                throw new CancellationException("the task is no longer this worker's");
            }
            checkpoint = Map.copyOf(progress);
        }

        private void beat() {
            var body = new HashMap<String, Object>();
            body.put("workerId", task.getWorkerId());
            body.put("checkpoint", checkpoint);
            try {
                revoked = !Boolean.TRUE.equals(call(Method.POST, "/tasks/{taskId}/heartbeat", body).get("continue"));
            } catch (RuntimeException e) {
                // The server may be restarting, and an exception here would end the heartbeats.
                LOG.log(System.Logger.Level.WARNING, "a heartbeat failed: " + e);
            }
        }

        private Map<String, Object> call(Method method, String path, Object body) {
            var request = ConductorClientRequest.builder().method(method).path(path).addPathParam("taskId", task.getTaskId()).body(body);
            return client.execute(request.build(), new TypeReference<Map<String, Object>>() {}).getData();
        }
    }
}
