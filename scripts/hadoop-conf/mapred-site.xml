<?xml version="1.0"?>
<configuration>
  <!-- The default of a second is longer than a small job takes. -->
  <property>
    <name>mapreduce.client.progressmonitor.pollinterval</name>
    <value>50</value>
  </property>
  <property>
    <name>mapreduce.jobtracker.staging.root.dir</name>
    <value>${hadoop.tmp.dir}/staging</value>
  </property>
</configuration>
