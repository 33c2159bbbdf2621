import java.util.Map;
import java.util.Scanner;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.table.api.TableEnvironment;

/**
 * Keeps each day's top 100 in Flink SQL. Its argument is a folder for checkpoints. Each line of its input is "ids" or
 * "visitors", a space, and the URL of some events. For each it prints "start", the changes to the board, and "end".
 */
public class TopProducts {
  private static final String EVENTS = """
      create table events (
        eventId string, eventType string, productId string, occurredAt string, %s
        payload row<items array<row<productId string, finalAmount double>>>, arrival as proctime()
      ) with ('connector' = 'filesystem', 'format' = 'json', 'path' = '%s')""";

  // A copy of a view has the same visitor, so one key finds both kinds of repeat.
  private static final String VISITOR_KEY = """
      case when visitorId is null then eventId
      else concat_ws('/', visitorId, productId, segment.market, segment.channel, substr(occurredAt, 1, 13)) end""";

  // The filter on points tells the planner that sums only grow, which lets it use its fastest top-N.
  private static final String TOP = """
      insert into board
      with scored as (
        select %s as repeatKey, arrival, substr(occurredAt, 1, 10) as eventDay, productId, payload.items as items,
          case eventType when 'PRODUCT_VIEWED' then 10000000 when 'PRODUCT_LIKED' then 20000000 else 0 end as points
        from events),
      firsts as (select * from (select *, row_number() over (partition by repeatKey order by arrival) as nth from scored) where nth = 1),
      lines as (
        select eventDay, coalesce(line.id, productId) as productId,
          coalesce(70000000 + cast(log10(line.amount + 1) * 1e6 + 0.5 as bigint), points) as points
        from firsts left join unnest(items) as line (id, amount) on true),
      sums as (select eventDay, productId, sum(points) as points from lines where points > 0 group by eventDay, productId)
      select eventDay, productId, points
      from (select *, row_number() over (partition by eventDay order by points desc) as place from sums) where place <= 100""";

  public static void main(String[] args) throws Exception {
    Configuration settings = Configuration.fromMap(Map.ofEntries(
        Map.entry("parallelism.default", String.valueOf(Runtime.getRuntime().availableProcessors())),
        Map.entry("pipeline.object-reuse", "true"),
        Map.entry("table.exec.mini-batch.enabled", "true"),
        Map.entry("table.exec.mini-batch.allow-latency", "500 ms"),
        Map.entry("table.exec.mini-batch.size", "50000"),
        Map.entry("execution.checkpointing.interval", "10 s"),
        Map.entry("execution.checkpointing.dir", "file://" + args[0]),
        Map.entry("execution.checkpointing.checkpoints-after-tasks-finish", "false"),
        Map.entry("restart-strategy.type", "none"),
        Map.entry("jobmanager.bind-host", "127.0.0.1"),
        Map.entry("taskmanager.bind-host", "127.0.0.1"),
        Map.entry("rest.bind-address", "127.0.0.1")));
    for (Scanner input = new Scanner(System.in); input.hasNext(); ) {
      boolean visitors = input.next().equals("visitors");
      TableEnvironment tables = TableEnvironment.create(settings);
      tables.executeSql(EVENTS.formatted(visitors ? "visitorId string, segment row<market string, channel string>," : "", input.nextLine().strip()));
      tables.executeSql("create table board (eventDay string, productId string, points bigint) with ('connector' = 'print')");
      System.out.println("start");
      tables.executeSql(TOP.formatted(visitors ? VISITOR_KEY : "eventId")).await();
      System.gc(); // now, and not while something else is measured
      System.out.println("end");
    }
    System.exit(0);
  }
}
