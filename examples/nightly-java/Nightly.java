import com.netflix.conductor.client.automator.TaskRunnerConfigurer;
import com.netflix.conductor.client.http.ConductorClient;
import com.netflix.conductor.client.http.TaskClient;
import com.netflix.conductor.client.http.WorkflowClient;
import com.netflix.conductor.client.worker.Worker;
import com.netflix.conductor.common.metadata.workflow.IdempotencyStrategy;
import com.netflix.conductor.common.metadata.workflow.StartWorkflowRequest;
import com.netflix.conductor.common.metadata.workflow.WorkflowDef;
import com.netflix.conductor.common.metadata.workflow.WorkflowTask;
import com.netflix.conductor.common.run.Workflow;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/**
 * Reads the meters of 30,000 sites in shards of 60, on org.conductoross:conductor-client. Run it on every machine
 * (docs/guides/batches.md says how to build it):
 *
 * <pre>java Nightly http://127.0.0.1:8080/api [DATE]</pre>
 *
 * With a date it also starts that night's run, or joins it if there is one, and prints the total.
 * -DmillisPerSite=1000 slows it down, so that you can kill it and watch another go on from its checkpoints.
 */
public class Nightly {
    static class ListSites extends DurableWorker {
        ListSites(ConductorClient client) {
            super(client, "java_nightly_split");
        }

        @Override
        Map<String, Object> work(Map<String, Object> input, Attempt attempt) {
            return Map.of("sites", IntStream.rangeClosed(1, 30_000).boxed().toList());
        }
    }

    static class ReadMeters extends DurableWorker {
        ReadMeters(ConductorClient client) {
            super(client, "java_nightly_process");
        }

        @Override
        Map<String, Object> work(Map<String, Object> input, Attempt attempt) throws InterruptedException {
            var sites = (List<?>) input.get("sites");
            var saved = attempt.restore();
            int done = number(saved, "sites"), kwh = number(saved, "kwh");
            if (done > 0) {
                System.out.println("resuming a shard after " + done + " sites");
            }
            while (done < sites.size()) {
                kwh += readMeter((Integer) sites.get(done++));
                attempt.checkpoint(Map.of("sites", done, "kwh", kwh));
            }
            return Map.of("sites", done, "kwh", kwh);
        }

        /** Stands in for the real work. */
        static int readMeter(int site) throws InterruptedException {
            Thread.sleep(Long.getLong("millisPerSite", 0));
            return site % 100;
        }
    }

    static class AddUp extends DurableWorker {
        AddUp(ConductorClient client) {
            super(client, "java_nightly_reduce");
        }

        @Override
        Map<String, Object> work(Map<String, Object> input, Attempt attempt) {
            int sites = 0, kwh = 0;
            for (var shard : (List<?>) input.get("shards")) {
                sites += number((Map<?, ?>) shard, "sites");
                kwh += number((Map<?, ?>) shard, "kwh");
            }
            return Map.of("sites", sites, "kwh", kwh);
        }
    }

    static int number(Map<?, ?> map, String key) {
        return map.get(key) instanceof Number value ? value.intValue() : 0;
    }

    static WorkflowTask step(String ref, Map<String, Object> input) {
        var task = new WorkflowTask();
        task.setName("java_nightly_" + ref);
        task.setTaskReferenceName(ref);
        task.setInputParameters(input);
        return task;
    }

    static WorkflowDef definition() {
        var shards = step("shards", Map.of("items", "${split.output.sites}", "batchSize", 60));
        shards.setType("FOR_EACH");
        shards.setLoopOver(List.of(step("process", Map.of("date", "${workflow.input.date}", "sites", "${shards.output.loopItem}"))));
        var def = new WorkflowDef();
        def.setName("java_nightly");
        def.setTasks(List.of(
                step("split", Map.of("date", "${workflow.input.date}")),
                shards,
                step("reduce", Map.of("shards", "${shards.output.results}"))));
        return def;
    }

    public static void main(String[] args) throws InterruptedException {
        if (args.length < 1 || args.length > 2) {
            System.err.println("usage: java Nightly http://127.0.0.1:8080/api [DATE]");
            System.exit(2);
        }
        var client = ConductorClient.builder().basePath(args[0]).build();
        List<Worker> workers = List.of(new ListSites(client), new ReadMeters(client), new AddUp(client));
        DurableWorker.register(client, definition(), workers);
        new TaskRunnerConfigurer.Builder(new TaskClient(client), workers).withThreadCount(48).build().init();
        if (args.length < 2) {
            Thread.currentThread().join();
        }

        String date = args[1];
        var start = new StartWorkflowRequest().withName("java_nightly").withInput(Map.of("date", date));
        start.setIdempotencyKey(date);
        start.setIdempotencyStrategy(IdempotencyStrategy.RETURN_EXISTING);
        var workflows = new WorkflowClient(client);
        String id = workflows.startWorkflow(start);
        Workflow run;
        do {
            Thread.sleep(200);
            run = workflows.getWorkflow(id, false);
        } while (!run.getStatus().isTerminal());

        if (!run.getStatus().isSuccessful()) {
            System.err.println("run " + id + " is " + run.getStatus() + ": " + run.getReasonForIncompletion());
            System.exit(1);
        }
        System.out.println(date + ": " + run.getOutput().get("sites") + " sites used " + run.getOutput().get("kwh") + " kWh");
        System.exit(0);
    }
}
