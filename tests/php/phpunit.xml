<?xml version="1.0"?>
<phpunit bootstrap="support/bootstrap.php" cacheResult="false" verbose="true" failOnRisky="true"
         failOnWarning="true">
  <testsuites>
    <testsuite name="samebits"><directory suffix="Test.php">.</directory></testsuite>
  </testsuites>
</phpunit>
