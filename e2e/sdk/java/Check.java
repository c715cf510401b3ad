import com.netflix.conductor.client.automator.TaskRunnerConfigurer;
import com.netflix.conductor.client.http.MetadataClient;
import com.netflix.conductor.client.http.TaskClient;
import com.netflix.conductor.client.http.WorkflowClient;
import com.netflix.conductor.client.worker.Worker;
import com.netflix.conductor.common.metadata.tasks.Task;
import com.netflix.conductor.common.metadata.tasks.TaskDef;
import com.netflix.conductor.common.metadata.tasks.TaskResult;
import com.netflix.conductor.common.metadata.workflow.StartWorkflowRequest;
import com.netflix.conductor.common.metadata.workflow.UpgradeWorkflowRequest;
import com.netflix.conductor.common.metadata.workflow.WorkflowDef;
import com.netflix.conductor.common.metadata.workflow.WorkflowTask;
import com.netflix.conductor.common.run.Workflow;
import io.orkes.conductor.client.ApiClient;
import io.orkes.conductor.client.http.OrkesSchedulerClient;
import io.orkes.conductor.client.model.SaveScheduleRequest;
import java.util.List;
import java.util.Map;

/** Runs one order through the Java SDK and prints what it saw. sdk_test.go gives the arguments and checks the outcome. */
public class Check {
    static class Charge implements Worker {
        public String getTaskDefName() {
            return "java_charge";
        }

        public TaskResult execute(Task task) {
            if (task.getRetryCount() == 0) {
                throw new IllegalStateException("card declined");
            }
            return completed(task, "receipt", "paid by " + task.getInputData().get("customer"));
        }
    }

    record Ship(int seconds) implements Worker {
        public String getTaskDefName() {
            return "java_ship";
        }

        public boolean leaseExtendEnabled() {
            return true;
        }

        public TaskResult execute(Task task) {
            try {
                Thread.sleep(seconds * 1000L);
            } catch (InterruptedException e) {
                throw new IllegalStateException(e);
            }
            return completed(task, "label", task.getInputData().get("receipt") + ", shipped");
        }
    }

    static TaskResult completed(Task task, String key, String value) {
        var result = new TaskResult(task);
        result.setStatus(TaskResult.Status.COMPLETED);
        return result.addOutputData(key, value);
    }

    static TaskDef taskDef(String name, int retries, int responseTimeout) {
        var definition = new TaskDef(name);
        definition.setRetryCount(retries);
        definition.setRetryDelaySeconds(0);
        definition.setResponseTimeoutSeconds(responseTimeout);
        return definition;
    }

    static WorkflowTask step(String ref, Map<String, Object> input) {
        var task = new WorkflowTask();
        task.setName("java_" + ref);
        task.setTaskReferenceName(ref);
        task.setInputParameters(input);
        return task;
    }

    /** Reads and saves what extensions_test.go has stored, with a new description. The workflow is also saved as version 2. */
    static void saveAgain(ApiClient client) {
        var metadata = new MetadataClient(client);
        var task = metadata.getTaskDef("kept");
        task.setDescription("edited");
        metadata.updateTaskDef(task);

        var workflow = metadata.getWorkflowDef("kept", 1);
        workflow.setDescription("edited");
        metadata.updateWorkflowDefs(List.of(workflow));
        workflow.setVersion(2);
        metadata.registerWorkflowDef(workflow);

        var scheduler = new OrkesSchedulerClient(client);
        var stored = scheduler.getSchedule("kept");
        var schedule = new SaveScheduleRequest();
        schedule.setName(stored.getName());
        schedule.setDescription("edited");
        schedule.setStartWorkflowRequest(stored.getStartWorkflowRequest());
        scheduler.saveSchedule(schedule);
    }

    /** Moves a run that waits to a second version. */
    static void upgrade(MetadataClient metadata, WorkflowClient workflows) {
        var def = new WorkflowDef();
        def.setName("java_moving");
        def.setTasks(List.of(step("idle", Map.of())));
        metadata.registerWorkflowDef(def);
        String id = workflows.startWorkflow(new StartWorkflowRequest().withName(def.getName()));
        def.setVersion(2);
        metadata.registerWorkflowDef(def);
        workflows.upgradeRunningWorkflow(id, UpgradeWorkflowRequest.builder().name(def.getName()).version(2).build());
        if (workflows.getWorkflow(id, false).getWorkflowVersion() != 2) {
            throw new IllegalStateException("the run was not upgraded");
        }
    }

    public static void main(String[] args) throws InterruptedException {
        var client = ApiClient.builder().basePath(args[0])
                .credentials(System.getenv("CONDUCTOR_AUTH_KEY"), System.getenv("CONDUCTOR_AUTH_SECRET")).build();
        int lease = Integer.parseInt(args[1]);
        int work = Integer.parseInt(args[2]);
        var metadata = new MetadataClient(client);
        var workflows = new WorkflowClient(client);
        var tasks = new TaskClient(client);
        saveAgain(client);
        upgrade(metadata, workflows);

        metadata.registerTaskDefs(List.of(taskDef("java_charge", 1, 600), taskDef("java_ship", 0, lease)));
        var order = new WorkflowDef();
        order.setName("java_order");
        order.setTasks(List.of(
                step("charge", Map.of("customer", "${workflow.input.customer}")),
                step("ship", Map.of("receipt", "${charge.output.receipt}"))));
        order.setOutputParameters(Map.of("label", "${ship.output.label}"));
        metadata.registerWorkflowDef(order);

        String id = workflows.startWorkflow(
                new StartWorkflowRequest().withName("java_order").withInput(Map.of("customer", "Zo\u00eb")));
        var runner = new TaskRunnerConfigurer.Builder(tasks, List.of(new Charge(), new Ship(work))).withThreadCount(2).build();
        runner.init();
        Workflow run;
        do {
            Thread.sleep(200);
            run = workflows.getWorkflow(id, true);
        } while (!run.getStatus().isTerminal());

        System.out.println("started: " + id);
        System.out.println("read: " + run.getStatus() + " " + run.getTasks().size());
        workflows.search("workflowType = 'java_order' AND status IN (COMPLETED)").getResults()
                .forEach(found -> System.out.println("found: " + found.getWorkflowId()));
        System.exit(0);
    }
}
