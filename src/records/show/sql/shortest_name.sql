-- The id of observation ?1, with its project if others have that id. NULL if only its ref tells it apart.
SELECT CASE
  WHEN count(*) = 1 THEN min(this.id)
  WHEN sum(other.project = this.project) = 1 THEN min(this.project || '#' || this.id)
END
FROM observations this JOIN observations other USING (number)
WHERE this.ref = ?1
