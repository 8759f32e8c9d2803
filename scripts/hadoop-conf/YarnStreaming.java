import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.mapreduce.v2.MiniMRYarnCluster;
import org.apache.hadoop.streaming.StreamJob;
import org.apache.hadoop.util.ToolRunner;

/** Starts a one-node YARN cluster on the local file system, and runs one Streaming job on it. */
public class YarnStreaming {
  public static void main(String[] arguments) {
    int status = 1;
    try {
      String scratch = System.getProperty("hadoop.tmp.dir");
      Configuration settings = new Configuration();
      settings.set("yarn.app.mapreduce.am.staging-dir", scratch + "/staging");
      settings.set("yarn.nodemanager.disk-health-checker.enable", "false");
      // Containers get this classpath, and start sooner without the optimizing compiler.
      String options = "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC";
      settings.set("yarn.app.mapreduce.am.admin-command-opts",
          options + " --add-opens java.base/java.lang=ALL-UNNAMED");
      settings.set("mapreduce.admin.map.child.java.opts", options);
      settings.set("mapreduce.admin.reduce.child.java.opts", options);
      settings.setInt("yarn.resourcemanager.nodemanagers.heartbeat-interval-ms", 100);
      settings.setInt("yarn.app.mapreduce.am.scheduler.heartbeat.interval-ms", 100);

      MiniMRYarnCluster cluster = new MiniMRYarnCluster("streamsort");
      cluster.init(settings);
      cluster.start();
      status = ToolRunner.run(cluster.getConfig(), new StreamJob(), arguments);
    } catch (Throwable failure) {
      failure.printStackTrace();
    }
    // The cluster's threads would keep the JVM alive. Its containers end with the namespace.
    Runtime.getRuntime().halt(status);
  }
}
