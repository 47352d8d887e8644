"""A small BattleScribe catalogue, and a line of a list that names its one unit."""

CATALOGUE = b"""<?xml version="1.0"?><catalogue name="Wardens" xmlns="urn:catalogue">
<sharedProfiles><profile id="p" name="Picket" typeName="Detachment">
  <characteristics><characteristic name="Move">7"</characteristic></characteristics></profile></sharedProfiles>
<sharedSelectionEntries>
  <selectionEntry id="m" name="Picket" type="model"><infoLinks>
    <infoLink type="profile" targetId="p"/>
    <infoLink type="rule" name="Deep Strike" targetId="elsewhere"/>
    <infoLink type="rule" name="Outflank"><modifiers><modifier type="set" field="hidden"/></modifiers></infoLink>
  </infoLinks><categoryLinks><categoryLink name="Cavalry (1)"/></categoryLinks></selectionEntry>
  <selectionEntry id="u" name="Picket Line Detachment" type="unit"><entryLinks>
    <entryLink targetId="u"/><entryLink targetId="missing"/><entryLink targetId="m"/>
  </entryLinks></selectionEntry>
</sharedSelectionEntries></catalogue>"""
LISTED = "Core: Picket Line (4), 40pts"
