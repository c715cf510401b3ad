package io.attacca;

import com.fasterxml.jackson.databind.node.ObjectNode;

/** When a {@link Job} runs. */
public final class Schedule {
    /** Becomes each slot's date as yyyy-MM-dd, in the schedule's zone. */
    public static final String TODAY = "${scheduledDate}";
    /** Becomes the day before each slot's date. */
    public static final String YESTERDAY = "${scheduledDate-1d}";

    private final ObjectNode description;

    /** Takes a cron expression, a zone such as Europe/Paris, and the runs' partition: {@link #YESTERDAY}, or null for none. */
    public Schedule(String cron, String zone, String partition) {
        description = Json.object().put("cronExpression", cron).put("zoneId", zone).put("partition", partition);
    }

    /** Sets the runs' parameter, in whose strings {@link #TODAY} and its like are expanded. */
    public Schedule param(Object param) {
        description.putRawValue("param", Json.raw(Json.write(param, "the parameter of a schedule")));
        return this;
    }

    /** Says what a slot does while the last run is open, such as SKIP. The default is ALLOW with a partition, and otherwise QUEUE. */
    public Schedule overlap(String policy) {
        description.put("overlapPolicy", policy);
        return this;
    }

    ObjectNode description() {
        return description.deepCopy();
    }
}
